// Holding goods, splitting them onto a new pallet, and merging two pallets.
import { scanning } from "../../phone/scanner.js";
import { el, form, Refusal, t } from "../../phone/shell.js";
import { goods, origin, palletCard, product, stockOf } from "./cards.js";
import { book, item, reason, refuse, scannedPallet, site, standAt, tapping, units } from "./site.js";

function palletPrompt(word, prompt, next) {
  standAt(word);
  const scan = async (code) => {
    await next(await scannedPallet(code));
    return t("notBookedYet", { code });
  };
  scanning({ title: t(word), back: site.home, prompt: t(prompt), scan });
}

/** Scan a pallet, and choose among its goods if there is a choice. */
function chooseGoods(word, back, usable, next) {
  palletPrompt(word, "scanPallet", (pallet) => {
    const positions = pallet.positions.filter(usable);
    if (!positions.length) throw refuse("nothingFree", { code: pallet.palletCode });
    if (positions.length === 1) return next(pallet, positions[0]);
    const entry = (position) =>
      item(product(position), `${stockOf(position)} · ${origin(position)}`, () => next(pallet, position));
    tapping({ title: pallet.palletCode, back, why: "chooseOne" }, positions.map(entry));
  });
}

const heading = (pallet, position) => el("section.card", el("p.big", pallet.palletCode), goods(position));

export function hold() {
  const isFree = ({ availableQty }) => availableQty !== "0";
  chooseGoods("hold", hold, isFree, (pallet, position) => {
    const fields = {
      quantity: units("unitsToHold", { min: 1, max: position.availableQty, required: true }),
      damaged: { label: t("theyAreDamaged"), type: "checkbox", value: "true" },
      reason: reason(),
    };
    const submit = (values) => {
      const figures = { pallet: pallet.palletCode, sku: position.skuCode, count: values.quantity };
      return book(`positions/${position.id}/hold`, values, t(values.damaged ? "heldDamaged" : "held", figures)).then(
        hold,
      );
    };
    tapping({ title: t("hold"), back: hold }, heading(pallet, position), form(fields, t("confirm"), submit));
  });
}

/** The kinds of units that can be carried off a position: the server's flag for each, its phrase and how many there are. */
const sortsOf = ({ availableQty, holdQty, damagedQty, missingQty }) =>
  [
    { flag: "", word: "availableQty", most: Number(availableQty) },
    { flag: "damaged", word: "damagedQty", most: Number(damagedQty) },
    { flag: "fromHold", word: "holdQty", most: holdQty - damagedQty - missingQty },
  ].filter(({ most }) => most);

export function split() {
  const canSplit = (position) => sortsOf(position).length;
  chooseGoods("split", split, canSplit, (pallet, position) => {
    const sorts = sortsOf(position);
    const fields = {
      palletCode: { label: t("newPalletCode"), maxLength: 40, className: "scannable" },
      sort: { label: t("whichUnits"), options: sorts.map(({ flag, word, most }) => [flag, `${t(word)} ${most}`]) },
      quantity: units("unitsToSplit", { min: 1, max: Math.max(...sorts.map(({ most }) => most)), required: true }),
      reason: reason(),
    };
    const submit = ({ sort, ...values }) => {
      const words = ({ palletCode: onto = t("aNewPallet") }) =>
        t("splitOff", { pallet: pallet.palletCode, onto, sku: position.skuCode, count: values.quantity });
      const body = { ...values, ...(sort && { [sort]: true }) };
      return book(`positions/${position.id}/split`, body, words(values), {
        told: (onto) => `${t("done", { label: words(onto) })} · ${t("putItAway")}`,
      }).then(split);
    };
    const node = form(fields, t("confirm"), submit);
    const scan = (code) => {
      node.elements.palletCode.value = code;
      return t("notBookedYet", { code });
    };
    scanning({ title: t("split"), back: split, prompt: t("scanNewPallet"), scan }, heading(pallet, position), node);
  });
}

function requireAtRest({ canMove, blockMessage }) {
  if (!canMove) throw new Refusal({ message: blockMessage });
}

export function merge() {
  palletPrompt("merge", "scanToEmpty", (pallet) => {
    requireAtRest(pallet);
    async function scan(code) {
      const onto = await scannedPallet(code);
      if (onto.id === pallet.id) throw refuse("anotherPallet");
      requireAtRest(onto);
      const label = t("merged", { pallet: pallet.palletCode, onto: code });
      const submit = (values) => book(`pallets/${pallet.id}/merge`, { ...values, palletCode: code }, label).then(merge);
      const plan = el("p.warning", t("willMerge", { pallet: pallet.palletCode, onto: code }));
      tapping(
        { title: t("merge"), back: merge },
        plan,
        form({ reason: reason() }, t("confirm"), submit),
        [pallet, onto].map((one) => palletCard(one)),
      );
      return t("notBookedYet", { code });
    }
    scanning({ title: t("merge"), back: merge, prompt: t("scanToFill"), scan }, palletCard(pallet));
  });
}
