// My tasks, writing and correcting field records, and reviewing them.
import { button, download, el, form, show, t } from "../phone/shell.js";
import { beijingInput, draftMarks, known, knownRows, openDraft, prefetch, prefetchRows, staleWarning } from "./drafts.js";
import { harvestPath, reportForTask } from "./harvest.js";
import { beijingTime, book, field, joined, site } from "./site.js";

const TASKS = "tasks";
const BATCHES = "production-batches";
const WORK_TYPES = "work-types";
const URGENT = 3;

const materialLines = (materials) => materials.map(({ name, quantity, unit }) => `${name} ${quantity} ${unit}`).join("\n");

function list(title, { results, count = results.length }, item, empty) {
  const more = count > results.length && el("small", t("recordSome", { shown: results.length, count }));
  show({ title: t(title), back: site.home }, staleWarning(), count ? results.map(item) : el("p.card", t(empty)), more);
}

/** A record's inputs, starting from what `from` has of them. */
async function recordFields(from, animals = []) {
  const types = (await known(WORK_TYPES)).map(({ code, name }) => [code, name]);
  const herd = [["", t("recordWholeBatch")], ...animals.map(({ id, name }) => [id, name])];
  const audiences = ["public", "internal"].map((code) => [code, t(`recordFor_${code}`)]);
  return {
    event_type: { label: t("recordType"), options: [["", ""], ...types], value: from.event_type?.code ?? "", required: true },
    ...(animals.length && { animal_asset: { label: t("recordAnimal"), options: herd } }),
    content: { label: t("recordContent"), rows: 3, maxLength: 2000, value: from.content ?? "", required: true },
    materials: { label: t("recordMaterials"), rows: 2, placeholder: t("recordMaterialsHint"), value: materialLines(from.materials ?? []) },
    occurred_at: { label: t("recordTime"), type: "datetime-local", value: beijingInput(from.occurred_at), required: true },
    visibility: { label: t("recordFor"), options: audiences, value: from.visibility ?? "public" },
  };
}

// Tasks

const where = (task) => joined(task.place ?? task.zone, task.batch_name, task.animal_asset?.name);
const reportPath = (task) =>
  task.needs_harvest ? harvestPath(task.production_batch) : `tasks/${task.id}/${task.production_batch ? "records" : "complete"}`;

/** The date is shown as it comes. Read as a moment, it would slip by a day in some time zones. */
function due(task) {
  const late = task.is_overdue || new Date(task.due_at) <= new Date();
  const words = joined(t("taskDue", { day: task.due_on }), late && t("taskLate"), task.priority === URGENT && t("taskUrgent"));
  return el(late ? "small.late" : "small", words);
}

async function myTasks() {
  const mark = await draftMarks();
  const item = (task) =>
    button("button.item", [task.title, el("small", where(task)), due(task), mark(reportPath(task))], () => openTask(task));
  list("taskMine", { results: await knownRows(TASKS) }, item, "taskNone");
}

async function openTask(task) {
  if (task.needs_harvest) return reportForTask(task, myTasks);
  const completes = { label: t("taskCompletes"), type: "checkbox", value: "true", checked: true };
  const fields = task.production_batch
    ? { ...(await recordFields({ event_type: task.task_type })), completes_task: completes }
    : { remark: { label: t("recordContent"), rows: 3, maxLength: 500 } };
  const note = [
    where(task),
    t("taskPeriod", { start: task.plan_start_on, due: task.due_on }),
    task.instructions,
    task.photo_required && t("taskNeedsPhoto"),
  ];
  await openDraft({
    title: task.title,
    note: note.filter(Boolean).join("\n"),
    path: reportPath(task),
    about: ["task", task.id],
    fields,
    fixed: { version: task.version },
    back: myTasks,
    repeats: Boolean(task.production_batch),
  });
}

// Records

async function chooseBatch() {
  const mark = await draftMarks();
  const item = (batch) => {
    const path = `production-batches/${batch.id}/records`;
    // No version is sent: every harvest raises the batch's, and would outdate a record that waits for a signal.
    const open = async () =>
      openDraft({
        title: batch.name,
        path,
        about: ["production_batch", batch.id],
        fields: await recordFields({}, batch.animals),
        back: chooseBatch,
        repeats: true,
      });
    return button("button.item", [batch.name, el("small", joined(batch.place, batch.current_stage?.name)), mark(path)], open);
  };
  list("recordWrite", { results: await knownRows(BATCHES) }, item, "recordNoBatch");
}

function state(record) {
  const word = record.review_status === "accepted" && record.publish_status !== "none" ? record.publish_status : record.review_status;
  return el(word === "rejected" ? "small.late" : "small", joined(beijingTime(record.current_version.occurred_at), t(`recordIs_${word}`)));
}

const heading = (record) => joined(record.current_version.event_type.name, record.batch_name, record.animal_asset?.name);

function shown(file) {
  const path = `/api/field/v1/evidence/${file.id}/file`;
  if (file.mime_type.startsWith("image/")) {
    const image = Object.assign(el("img.wide"), { alt: file.original_name });
    download(path).then((address) => (image.src = address), () => {});
    return image;
  }
  const play = button("button", `▶ ${file.original_name}`, async () =>
    play.replaceWith(Object.assign(el("video.wide"), { src: await download(path), controls: true })),
  );
  return play;
}

async function openRecord(id, back, actions) {
  const record = await field(`records/${id}`);
  const version = record.current_version;
  const facts = joined(version.operator_name, t(`recordFor_${version.visibility}`));
  show(
    { title: heading(record), back },
    record.review_status === "rejected" && el("p.warning", version.review_remark),
    el("section.card", state(record), el("p", version.content), el("p", materialLines(version.materials)), el("small", facts)),
    record.evidence.map(shown),
    actions(record),
  );
}

async function listRecords(title, query, back, actions) {
  const item = (record) => button("button.item", [heading(record), state(record)], () => openRecord(record.id, back, actions));
  list(title, await field(`records?page_size=50&${query}`), item, "recordNone");
}

function correcting(record) {
  const dropFiles = record.evidence.length && { drop_files: { label: t("recordDropFiles"), type: "checkbox", value: "true" } };
  const open = async () =>
    openDraft({
      title: heading(record),
      note: record.current_version.review_remark,
      path: `records/${record.id}/revise`,
      about: record.task ? ["task", record.task] : ["production_batch", record.production_batch],
      fields: { ...(await recordFields(record.current_version)), ...dropFiles },
      fixed: { version: record.version },
    });
  return button("button.primary", t("recordCorrect"), open);
}

function judging(record) {
  const decide = (verdict, word) => async (values) => {
    await book(`records/${record.id}/${verdict}`, { ...values, version: record.version }, `${t(word)}: ${heading(record)}`);
    await toReview();
  };
  const reason = { label: t("recordReason"), required: true, maxLength: 500 };
  return [
    button("button.primary", t("recordApprove"), decide("approve", "recordApprove")),
    el("details", el("summary", t("recordReject")), form({ reason }, t("recordReject"), decide("reject", "recordReject"))),
  ];
}

const myRecords = () => listRecords("recordMine", `created_by=${site.me.id}`, myRecords, correcting);
const toReview = () => listRecords("recordReview", "review_status=pending_review", toReview, judging);

export default [
  { perm: "production.work_task", label: "taskMine", open: myTasks, prepare: () => prefetchRows(TASKS) },
  { perm: "production.write_productionevent", label: "recordWrite", open: chooseBatch, prepare: () => [prefetchRows(BATCHES), prefetch(WORK_TYPES)] },
  { perm: "production.write_productionevent", label: "recordMine", open: myRecords },
  { perm: "production.review_productionevent", label: "recordReview", open: toReview },
];
