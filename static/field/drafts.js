// A form with photos that is kept on the phone, and the list of such drafts.
import { everyPage, recall, remember, signal } from "../phone/offline.js";
import { discard, draftsOf, keep, sendWaiting } from "../phone/outbox.js";
import { Refusal, act, button, el, filled, form, newKey, say, show, t } from "../phone/shell.js";
import { beijingTime, site } from "./site.js";

const ROOT = "/api/field/v1/";
const MAX_FILES = 9;
const MAX_VIDEO_BYTES = 30 * 1024 * 1024;
const LONGEST_SIDE = 2400;
const SUBMIT_PATIENCE_MS = 20_000;
const RETRY_MS = 60_000;

/** GET that also answers with no signal, if it was fetched or `prefetch`ed before. */
export const known = (path) => recall(ROOT + path);
export const prefetch = (...paths) => Promise.all(paths.map((path) => remember(ROOT + path)));
/** The same for all the rows of a paged list. */
export const knownRows = (path) => recall(ROOT + path, everyPage);
export const prefetchRows = (path) => remember(ROOT + path, everyPage);

export const staleWarning = () => signal.stale && el("p.warning", t("draftStale"));

/** A moment in Beijing, as the value of a datetime-local input. */
export const beijingInput = (moment = Date.now()) =>
  new Date(moment).toLocaleString("sv", { timeZone: "Asia/Shanghai" }).slice(0, 16).replace(" ", "T");

/** Smaller, so that it gets through a weak signal. What cannot be sent is refused now, while it can be taken again. */
async function prepared(file) {
  const refuse = (word) => Promise.reject(new Refusal({ message: t(word, { name: file.name }) }));
  if (file.type.startsWith("video/")) return file.size > MAX_VIDEO_BYTES ? refuse("draftLongVideo") : file;
  const picture = await createImageBitmap(file).catch(() => refuse("draftUnreadable"));
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const canvas = Object.assign(el("canvas"), { width: picture.width * scale, height: picture.height * scale });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.9));
}

function preview({ blob, name }) {
  if (blob.type.startsWith("video/")) return el("span", `▶ ${name}`);
  const image = Object.assign(el("img"), { src: URL.createObjectURL(blob), alt: name });
  image.onload = () => URL.revokeObjectURL(image.src);
  return image;
}

function filePicker(draft) {
  const shelf = el("div.photos");
  const change = async (files) => {
    draft.files = files;
    await keep(draft);
    draw();
  };
  const remover = (file) => button("button", t("draftRemove"), () => change(draft.files.filter((other) => other !== file)));
  const draw = () => shelf.replaceChildren(...draft.files.map((file) => el("figure", preview(file), remover(file))));
  const input = Object.assign(el("input"), { type: "file", accept: "image/*,video/*", multiple: true, hidden: true });
  input.onchange = () => {
    const chosen = [...input.files];
    input.value = "";
    act(async () => {
      for (const file of chosen) {
        if (draft.files.length >= MAX_FILES) throw new Refusal({ message: t("draftFull", { limit: MAX_FILES }) });
        await change([...draft.files, { blob: await prepared(file), name: file.name, key: newKey() }]);
      }
    });
  };
  draw();
  return [shelf, input, Object.assign(el("button", t("draftAddFile")), { type: "button", onclick: () => input.click() })];
}

const problemOf = ({ problem, code }) => problem && el("p.warning", code === "VERSION_CONFLICT" ? t("draftOutdated") : problem);

const discardButton = (draft, back) =>
  button("button", t("draftDiscard"), () => confirm(t("draftDiscardSure")) && discard(ROOT, draft).then(back));

function edit(draft, back) {
  const submit = async (values) => {
    await keep(Object.assign(draft, { values, body: { ...values, ...draft.fixed }, state: "waiting", problem: "" }));
    navigator.storage?.persist?.();
    // On a weak signal the person goes on working, and hears the outcome later.
    const sending = sendWaiting(ROOT, draft.owner);
    if (!(await Promise.race([sending, new Promise((late) => setTimeout(late, SUBMIT_PATIENCE_MS))]))) sending.then(announce);
    const left = (await draftsOf(draft.owner)).find(({ id }) => id === draft.id);
    if (left?.state === "refused") {
      edit(left, back);
      return say(false, t("draftRefused"));
    }
    await back();
    say(true, t(left ? "draftKept" : "draftSent"));
  };
  const node = form(draft.fields, t("draftSubmit"), submit);
  for (const input of draft.values ? node.querySelectorAll("[name]") : []) {
    if (input.type === "checkbox") input.checked = input.name in draft.values;
    else input.value = draft.values[input.name] ?? "";
  }
  node.oninput = () => keep(Object.assign(draft, { values: filled(node) }));
  node.lastElementChild.before(...filePicker(draft));
  const problem = problemOf(draft);
  show({ title: draft.title, back }, problem, draft.note && el("section.card", el("p", draft.note)), node, discardButton(draft, back));
}

/**
 * Show a form whose values and files are kept as they are entered. An unfinished draft for the same `path` goes on.
 *
 * `fields` are those of the shell's `form`. Their values are posted to `path` with `fixed` (such as a version) and
 * `evidence`, the ids of the files, which are uploaded for `about`: a scope type and an id, as in ["task", 7].
 */
export async function openDraft({ title, note, path, about, fields, fixed = {}, back = site.home }) {
  const unfinished = (await draftsOf(site.me.id)).find((draft) => draft.path === path && draft.state !== "waiting");
  const draft = unfinished ?? { id: newKey(), owner: site.me.id, begun: Date.now(), files: [] };
  edit({ ...draft, title, note, path, about, fields, fixed, state: "editing", problem: "" }, back);
}

/** Gives a function that says, for a list, in what state a path's draft is. */
export async function draftMarks() {
  const states = new Map((await draftsOf(site.me.id)).map(({ path, state }) => [path, state]));
  return (path) => states.has(path) && el("small.mark", t("draftMark", { state: t(`draftIs_${states.get(path)}`) }));
}

function report(drafts) {
  const count = (state) => drafts.filter((draft) => draft.state === state).length;
  if (count("refused")) say(false, t("draftSomeRefused", { count: count("refused") }));
  else if (count("sent")) say(true, t("draftSomeSent", { count: count("sent") }));
}

async function listDrafts() {
  const drafts = await draftsOf(site.me.id);
  if (!drafts.length) return site.home();
  const card = (draft) =>
    el(
      "section.card",
      el("p", el("strong", draft.title), el("small", `${beijingTime(draft.begun)} · ${t(`draftIs_${draft.state}`)}`)),
      problemOf(draft),
      // One that waits may already have arrived, so it can no longer be edited.
      draft.state === "waiting"
        ? discardButton(draft, listDrafts)
        : button("button", t("draftOpen"), () => edit(draft, listDrafts)),
    );
  const sendNow = async () => {
    const tried = await sendWaiting(ROOT, site.me.id);
    await listDrafts();
    if (tried.some(({ state }) => state === "waiting")) say(false, t("draftKept"));
    else report(tried);
  };
  const waiting = drafts.some(({ state }) => state === "waiting");
  show({ title: t("drafts"), back: site.home }, waiting && button("button.primary", t("draftSendNow"), sendNow), el("div.drafts", drafts.map(card)));
}

const shortcut = button("button.warning", "", listDrafts);

async function countDrafts() {
  const { length } = await draftsOf(site.me.id);
  Object.assign(shortcut, { hidden: !length, textContent: t("draftCount", { count: length }) });
}

async function announce(tried) {
  if (!site.me || tried.every(({ state }) => state === "waiting")) return;
  await (document.querySelector(".drafts") ? listDrafts() : countDrafts());
  report(tried);
}

const sendInBackground = () => site.me?.id && sendWaiting(ROOT, site.me.id).then(announce);

document.addEventListener("signedout", () => delete site.me);
addEventListener("online", sendInBackground);
setInterval(sendInBackground, RETRY_MS);

/** For the menu: the way to this person's drafts, shown while they have any. Those that wait are sent meanwhile. */
export async function draftsButton() {
  await countDrafts();
  sendInBackground();
  return shortcut;
}
