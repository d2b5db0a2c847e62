// Inspecting a harvest. Its verdict can carry photos, so it is a draft that the phone keeps until it is sent.
import { el, show, t } from "../../phone/shell.js";
import { openDraft } from "../drafts.js";
import { beijingTime, site } from "../site.js";
import { item, optional, pagedRows } from "./parts.js";

const WAITING = "output-inspections";

const title = (row) => `${row.goods} · ${Number(row.pending_inspection_qty)} ${row.unit_name}`;

async function list() {
  const draw = (row) =>
    item(title(row), [`${row.source} · ${beijingTime(row.produced_at)}`, row.output_no], () => inspect(row));
  const rows = await pagedRows(WAITING, {}, draw);
  show({ title: t("inspectHarvest"), back: site.home }, rows.length ? rows : el("p", t("inspectNone")));
}

function inspect(row) {
  const quantity = (word, value) => ({
    label: t(word, { unit: row.unit_name }),
    type: "number",
    min: 0,
    max: row.pending_inspection_qty,
    step: row.whole_units ? 1 : 0.001,
    inputMode: "decimal",
    value,
    required: true,
  });
  const options = row.warehouses.map(({ id, name }) => [id, name]);
  const store = { label: t("inspectWarehouse"), options, value: row.warehouse_id ?? row.warehouses[0]?.id };
  const fields = {
    qualified_qty: quantity("inspectPassed", ""),
    rejected_qty: quantity("inspectFailed", 0),
    ...(options.length && { warehouse: store }),
    ...(row.locations.length && { location: { label: t("inspectLocation"), options: optional(row.locations) } }),
    remark: { label: t("inspectRemark"), rows: 2, maxLength: 500 },
  };
  return openDraft({
    title: `${t("inspectHarvest")} · ${row.goods}`,
    note: `${title(row)}\n${t("inspectHarvestHint")}`,
    path: `${WAITING}/${row.id}/inspect`,
    about: ["output_batch", row.id],
    fields,
    fixed: { version: row.version },
    back: list,
  });
}

export default [{ perm: "harvest.inspect_output", label: "inspectHarvest", open: list }];
