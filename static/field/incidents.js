// Reporting an incident. It works with no signal once the menu has been opened with one.
import { button, el, form, show, t } from "../phone/shell.js";
import { beijingInput, draftMarks, known, openDraft, prefetch, staleWarning } from "./drafts.js";
import { beijingTime, site } from "./site.js";

const SUBJECTS = "incident-subjects";
const TYPES = "incident-types";
const pathOf = (group, row) => `${SUBJECTS}/${group.kind}/${row.id}/report`;

async function report(group, row) {
  const types = (await known(TYPES)).map(({ code, name }) => [code, name]);
  const fields = {
    event_type: { label: t("incidentType"), required: true, options: [["", t("incidentChoose")], ...types] },
    severity: { label: t("incidentSeverity"), options: [1, 2, 3, 4].map((level) => [level, t(`incidentSeverity_${level}`)]), value: 2 },
    reason: { label: t("incidentReason"), required: true, rows: 3, maxLength: 500 },
    occurred_at: { label: t("incidentAt"), required: true, type: "datetime-local", value: beijingInput() },
    freeze_allocation: { label: t("incidentStopAllocation"), type: "checkbox" },
    freeze_shipping: { label: t("incidentStopShipping"), type: "checkbox" },
  };
  const about = [group.scope_object_type, row.scope_object_id];
  return openDraft({ title: t("incidentOn", { name: row.name }), path: pathOf(group, row), about, fields, back: () => choose(), repeats: true });
}

async function pick(group) {
  const mark = await draftMarks();
  const rows = group.rows.map((row) => button("button", [row.name, mark(pathOf(group, row))], () => report(group, row)));
  show({ title: group.title, back: () => choose() }, group.more && el("p.warning", t("incidentMore")), el("nav.menu", rows));
}

async function mine() {
  const { results } = await known("incidents");
  const card = (row) =>
    el(
      "section.card",
      el("p", el("strong", `${row.event_type.name} · ${row.target_name}`), el("small", `${beijingTime(row.occurred_at)} · ${row.status_label}`)),
      el("p", row.reason),
      row.closing_remark && el("p", el("small", row.closing_remark)),
    );
  show({ title: t("incidentMine"), back: () => choose() }, staleWarning(), results.length ? results.map(card) : el("p", t("incidentNoneYet")));
}

async function choose(search = "") {
  const groups = await known(search ? `${SUBJECTS}?search=${encodeURIComponent(search)}` : SUBJECTS);
  const kinds = groups.map((group) => button("button.primary", group.title, () => pick(group)));
  show(
    { title: t("incidentReport"), back: site.home },
    staleWarning(),
    el("p", t(groups.length ? "incidentWhat" : "incidentNothing")),
    el("nav.menu", kinds),
    form({ search: { label: t("incidentNumber"), type: "search", maxLength: 64, value: search } }, t("incidentFind"), (typed) => choose(typed.search)),
    button("button", t("incidentMine"), mine),
  );
}

export default [{ perm: "incidents.report_incident", label: "incidentReport", open: choose, prepare: () => prefetch(SUBJECTS, TYPES) }];
