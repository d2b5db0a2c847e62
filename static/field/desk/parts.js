// What the desk's screens share.
import { button, el, t } from "../../phone/shell.js";
import { field } from "../site.js";

export const money = (amount) => `¥${amount}`;

/** A line of a card, left out if there is nothing to say. */
export const fact = (word, value) => value && el("p", el("small", t(word)), value);

/** A row that opens something. */
export const item = (title, details, open) =>
  button("button.item", el("span", title, ...details.map((detail) => detail && el("small", detail))), open);

/** The rows of a paged list, each drawn by `draw`, and a button for the next page while there is one. */
export async function pagedRows(path, query, draw, page = 1) {
  const { results, next } = await field(`${path}?${new URLSearchParams({ ...query, page })}`);
  const more = button("button", t("deskMore"), async () =>
    more.replaceWith(...(await pagedRows(path, query, draw, page + 1))),
  );
  return [...results.map(draw), ...(next ? [more] : [])];
}

/** Rows under their heading, or nothing if there are none. */
export const group = (word, rows) => rows.length > 0 && [el("strong", t(word)), rows];

/** The options of a select that may be left empty. */
export const optional = (places) => [["", ""], ...places.map(({ id, name }) => [id, name])];
