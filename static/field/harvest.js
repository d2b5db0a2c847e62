// Reporting a harvest. It works with no signal once the menu has been opened with one.
import { button, el, show, t } from "../phone/shell.js";
import { beijingInput, knownRows, openDraft, prefetchRows, staleWarning } from "./drafts.js";
import { site } from "./site.js";

const SOURCES = "harvest-sources";
const TYPES = ["crop", "meat", "eggs", "dairy", "honey", "other", "by_product"];
const UNITS = ["kg", "jin", "g", "l", "piece", "head", "box", "jar"];

const worded = (prefix, codes) => codes.map((code) => [code, t(prefix + code)]);
const named = (rows) => rows.map(({ id, name }) => [id, name]);
const measure = (quantity, unit) => `${Number(quantity)} ${t(`harvestUnit_${unit}`)}`;

function report(source, task) {
  const fields = {
    quantity: { label: t("harvestQuantity"), required: true, type: "number", min: 0.001, step: 0.001, inputMode: "decimal" },
    unit_code: { label: t("harvestUnit"), options: worded("harvestUnit_", UNITS), value: source.unit_code },
    shelf_days: { label: t("harvestShelfDays"), required: true, type: "number", min: 1, max: 3650, inputMode: "numeric" },
    produced_at: { label: t("harvestAt"), required: true, type: "datetime-local", value: beijingInput() },
    output_type: { label: t("harvestType"), options: worded("harvestType_", TYPES), value: source.output_type },
    product_name: { label: t("harvestName"), required: true, maxLength: 120, value: source.product_name },
    spec: { label: t("harvestSpec"), maxLength: 100 },
    ...(source.warehouses.length && { warehouse: { label: t("harvestWarehouse"), options: named(source.warehouses) } }),
    ...(source.animals.length && {
      animal: { label: t("harvestAnimal"), options: [["", t("harvestWholeHerd")], ...named(source.animals)] },
    }),
    remark: { label: t("harvestRemark"), rows: 2, maxLength: 500 },
  };
  return openDraft({
    title: t("harvestOf", { name: source.name }),
    note: task && t("harvestCompletes", { task: task.name }),
    path: `harvest-sources/${source.id}/report`,
    about: ["production_batch", source.id],
    fields,
    fixed: task && { task: task.id, task_version: task.version },
    back: choose,
  });
}

function card(source) {
  const progress = t("harvestProgress", {
    actual: measure(source.actual_output_qty, source.unit_code),
    expected: measure(source.expected_output_qty, source.unit_code),
  });
  return el(
    "section.card",
    el("p", el("strong", source.name), el("small", `${source.place} · ${progress}`)),
    source.tasks.map((task) => button("button.primary", t("harvestForTask", { task: task.name }), () => report(source, task))),
    button(source.tasks.length ? "button" : "button.primary", t("harvestReport"), () => report(source)),
  );
}

async function choose() {
  const sources = await knownRows(SOURCES);
  show({ title: t("harvestReport"), back: site.home }, staleWarning(), sources.length ? sources.map(card) : el("p", t("harvestNone")));
}

export default [{ perm: "harvest.report_output", label: "harvestReport", open: choose, prepare: () => prefetchRows(SOURCES) }];
