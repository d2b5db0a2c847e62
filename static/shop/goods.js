// Products in a list.
import { el } from "../phone/shell.js";
import { withQuery } from "./client.js";
import { note, paged, picture, price } from "./parts.js";
import { link } from "./router.js";

export const productTile = ({ id, image, name, merchant_name, price: lowest }) =>
  link(
    "a.tile",
    `product/${id}`,
    picture(image, name, 400),
    el("div", el("h3", name), note(merchant_name), price(lowest)),
  );

export const productGrid = (query, nothing) =>
  paged(withQuery("products", { ...query, count: false }), productTile, nothing, "div.grid");
