// Reporting a harvest. It works with no signal once the menu has been opened with one.
import { Refusal, button, el, show, t } from "../phone/shell.js";
import { beijingInput, draftMarks, knownRows, openDraft, prefetchRows, staleWarning } from "./drafts.js";
import { site } from "./site.js";

const SOURCES = "harvest-sources";
const TYPES = ["crop", "meat", "eggs", "dairy", "honey", "other", "by_product"];
const UNITS = ["kg", "jin", "g", "l", "piece", "head", "box", "jar"];

const worded = (prefix, codes) => codes.map((code) => [code, t(prefix + code)]);
const named = (rows) => rows.map(({ id, name }) => [id, name]);
const measure = (quantity, unit) => `${Number(quantity)} ${t(`harvestUnit_${unit}`)}`;

export const harvestPath = (sourceId) => `${SOURCES}/${sourceId}/report`;

function report(source, task, back = choose) {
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
    note: task && [t("harvestCompletes", { task: task.name }), task.instructions, task.photo_required && t("taskNeedsPhoto")].filter(Boolean).join("\n"),
    path: harvestPath(source.id),
    about: ["production_batch", source.id],
    fields,
    fixed: task && { task: task.id, task_version: task.version },
    back,
    repeats: true,
  });
}

/** `task` is one of My tasks. Only its harvest completes it. */
export async function reportForTask(task, back) {
  const source = (await knownRows(SOURCES)).find(({ id }) => id === task.production_batch);
  if (!source) throw new Refusal({ message: t("harvestNotYielding", { name: task.batch_name }) });
  return report(source, { ...task, name: task.title }, back);
}

function card(source, mark) {
  const progress = t("harvestProgress", {
    actual: measure(source.actual_output_qty, source.unit_code),
    expected: measure(source.expected_output_qty, source.unit_code),
  });
  return el(
    "section.card",
    el("p", el("strong", source.name), el("small", `${source.place} · ${progress}`), mark(harvestPath(source.id))),
    source.tasks.map((task) => button("button.primary", t("harvestForTask", { task: task.name }), () => report(source, task))),
    button(source.tasks.length ? "button" : "button.primary", t("harvestReport"), () => report(source)),
  );
}

async function choose() {
  const sources = await knownRows(SOURCES);
  const mark = await draftMarks(({ quantity, unit_code }) => (quantity ? measure(quantity, unit_code) : ""));
  const cards = sources.map((source) => card(source, mark));
  show({ title: t("harvestReport"), back: site.home }, staleWarning(), cards.length ? cards : el("p", t("harvestNone")));
}

// A draft's mark goes once it is sent. The totals must show it by then, in case the signal goes again.
document.addEventListener("draftsent", () => site.me.permissions.includes("harvest.report_output") && prefetchRows(SOURCES));

export default [{ perm: "harvest.report_output", label: "harvestReport", open: choose, prepare: () => prefetchRows(SOURCES) }];
