// Who is behind the shop and each merchant, and how to reach them.
import { el, plainButton, t } from "../phone/shell.js";
import { copyText } from "../tracking/copy.js";
import { all, ask, site } from "./client.js";
import { inform } from "./dialogs.js";
import { productGrid } from "./goods.js";
import { card, day, empty, facts, note, picture, richText, section, sized } from "./parts.js";
import { forAnyone, link, page } from "./router.js";

const ICP_REGISTER = "https://beian.miit.gov.cn/";

/** Copies the text of `source`, which is on the screen. If it cannot, that stays selected for the buyer to copy. */
export function copyButton(source, label = t("copy")) {
  const node = plainButton(label, async () => {
    node.textContent = t((await copyText(source)) ? "numberCopied" : "copyByHand");
  });
  return node;
}

const image = (selector, address, alt) => Object.assign(el(selector), { src: sized(address, 800), alt });

export function contact() {
  const { phone, hours, wechat_id, wechat_qr } = site.contact;
  if (!(phone || wechat_id || wechat_qr)) return el("p", t("noContact"));
  const name = el("b", wechat_id);
  // A comma is the pause before an extension.
  const dialled = phone.replace(/(\d{7})[-x](\d+)$/, "$1,$2");
  return el(
    "div.stack.center.contact",
    phone &&
      Object.assign(el("a.button", t("callUs", { phone: dialled.replace(",", t("extension")) })), {
        href: `tel:${dialled}`,
      }),
    wechat_qr && [image("img.code", wechat_qr, t("serviceCode")), note(t("holdCode"))],
    wechat_id && el("div.split", el("span", t("wechatName"), " ", name), copyButton(name)),
    note(hours),
  );
}

export const showContact = () => inform(el("h2", t("customerService")), contact());

export const agreementLinks = () => site.agreements.map(({ id, title }) => link("a", `agreement/${id}`, title));

export const footer = () =>
  el(
    "footer",
    el("nav", link("a", "about", t("aboutUs")), agreementLinks()),
    note(site.licence?.name),
    site.icp_no && Object.assign(el("a", site.icp_no), { href: ICP_REGISTER, rel: "noopener", target: "_blank" }),
  );

function licenceFacts(licence) {
  return [
    facts([t("licenceName"), licence.name], [t("licenceNo"), licence.number], [t("licenceUntil"), licence.last_day]),
    licence.has_expired && el("p.warning", t("licenceExpired")),
    licence.image && image("img.wide", licence.image, t("licence")),
  ];
}

function about() {
  return page(
    t("aboutUs"),
    card(el("div.row", picture(site.logo, site.name), el("div", el("h2", site.name), note(site.slogan)))),
    section(t("customerService"), contact()),
    site.licence && section(t("licence"), licenceFacts(site.licence)),
    footer(),
  );
}

async function merchant(id) {
  const [shown, goods] = await Promise.all([
    ask(`merchants/${id}`),
    productGrid({ merchant: id }, empty(t("merchantEmpty"))),
  ]);
  return page(
    shown.name,
    el("div.banner", el("h2", shown.name), shown.introduction && el("p", shown.introduction)),
    el(
      "details",
      el("summary", t("licence")),
      shown.licence ? el("div.stack", licenceFacts(shown.licence)) : note(t("noLicence")),
    ),
    goods,
  );
}

async function agreement(id) {
  const shown = await ask(`agreements/${id}`);
  const others = (await all(`agreements?kind=${shown.kind}`)).filter((other) => other.id !== shown.id);
  const edition = ({ version, published_at }) => t("edition", { version, day: day(published_at) });
  return page(
    shown.title,
    others.some(({ version }) => version > shown.version) && el("p.warning", t("oldEdition")),
    card(note(edition(shown)), shown.changes && el("p.sent", shown.changes), richText(shown.content)),
    el(
      "nav.card.links",
      others.map((other) => link("a", `agreement/${other.id}`, edition(other))),
    ),
  );
}

forAnyone({ about, merchant, agreement });
