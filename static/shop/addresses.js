import { act, button, el, form, t } from "../phone/shell.js";
import { all, ask, withQuery } from "./client.js";
import { bar, buttons, card, empty, note, options, section, split, sure, tag } from "./parts.js";
import { forBuyers, go, here, link, page, varied, write } from "./router.js";

const LEVELS = ["province_code", "city_code", "district_code"];

const lines = (address) => [el("b", `${address.name} ${address.phone}`), note(`${address.region} ${address.detail}`)];
export const receiver = (row) =>
  row.receiver_name &&
  section(t("shipTo"), el("div", el("b", `${row.receiver_name} ${row.receiver_phone}`), note(row.receiver_address)));

/** A card for choosing a saved address, and the chosen one's id. The choice is `address` in the screen's query. */
export async function addressChoice(query) {
  const saved = await all("addresses");
  const id = (saved.find((address) => String(address.id) === query.address) ?? saved[0])?.id;
  const node = section(
    t("shipTo"),
    id
      ? options(
          saved.map((address) => [address.id, lines(address)]),
          id,
          (address) => go(varied({ address })),
        )
      : note(t("noAddress")),
    Object.assign(el(id ? "button" : "button.primary", t("addAddress")), {
      onclick: () => go(withQuery("address/new", { next: here() })),
    }),
  );
  return { id, node };
}

async function addresses() {
  const cards = (await all("addresses")).map((address) =>
    card(
      split(el("div", lines(address)), address.is_default && tag(t("isDefault"))),
      buttons(
        sure("button", t("remove"), t("removeAddress"), "addresses/remove", { ids: [address.id] }),
        link("a.button", `address/${address.id}`, t("edit")),
      ),
    ),
  );
  return page(
    t("addresses"),
    cards.length ? cards : empty(t("noAddress"), null),
    bar(link("a.button.primary", "address/new", t("addAddress"))),
  );
}

/** Fill each select with the regions under the one before it. */
async function chainRegions(selects, known) {
  const fill = async (level, chosen) => {
    const parent = level ? selects[level - 1].value : "";
    for (const select of selects.slice(level)) select.replaceChildren(new Option(t("choose"), ""));
    if (level && !parent) return;
    const regions = await ask(withQuery("regions", { parent }));
    selects[level].append(...regions.map(({ code, name }) => new Option(name, code, false, code === chosen)));
  };
  for (const [level, select] of selects.entries()) {
    await fill(level, known[select.name]);
    if (selects[level + 1]) select.onchange = () => act(() => fill(level + 1));
  }
}

/** Fills the form from a whole address. What that does not say stays as it is. */
function pasting(inputs) {
  const text = Object.assign(el("textarea"), { rows: 2, placeholder: t("pasteAddress"), ariaLabel: t("pasteAddress") });
  const outcome = Object.assign(el("small"), { role: "status" });
  const fill = async () => {
    const parts = await ask("addresses/split", { text: text.value });
    for (const name of ["name", "phone", "detail"]) inputs[name].value = parts[name] || inputs[name].value;
    // Another address's region must not stay beside this one's street.
    if (parts.province_code || parts.detail) await chainRegions(LEVELS.map((name) => inputs[name]), parts);
    outcome.textContent = t(Object.values(parts).every(Boolean) ? "checkPasted" : "completePasted");
  };
  text.onpaste = () => setTimeout(() => text.value.trim() && act(fill));
  return card(el("div.with-button", text, button("button", t("splitAddress"), fill)), outcome);
}

async function address(id, { next }) {
  const known = id === "new" ? { phone: (await ask("me")).verified_phone } : await ask(`addresses/${id}`);
  const text = (name, label, more) => ({ [name]: { label, required: true, value: known[name] ?? "", ...more } });
  const region = (label) => ({ label, required: true, options: [] });
  const fields = {
    ...text("name", t("receiver"), { autocomplete: "name", maxLength: 50 }),
    ...text("phone", t("phone"), { autocomplete: "tel", type: "tel" }),
    province_code: region(t("province")),
    city_code: region(t("city")),
    district_code: region(t("district")),
    ...text("detail", t("street"), { maxLength: 200 }),
    is_default: { label: t("makeDefault"), type: "checkbox", checked: known.is_default },
  };
  const save = (values) =>
    write(known.id ? `addresses/${id}/edit` : "addresses", values, {
      next: next ? varied({ address: "{id}" }, next) : "addresses",
    });
  const node = form(fields, t("save"), save);
  await chainRegions(
    LEVELS.map((name) => node.elements[name]),
    known,
  );
  return page(known.id ? t("shipTo") : t("addAddress"), pasting(node.elements), card(node));
}

forBuyers({ addresses, address });
