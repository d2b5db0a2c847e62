// A form with photos that is kept on the phone and sent when there is a signal, and the list of such drafts.
import { timeIn } from "./dom.js";
import { discard, isInLine, isStalled, myDrafts, save, submit } from "./draft_store.js";
import { complaint, mention } from "./message.js";
import { hurry, outbox } from "./outbox.js";
import { filePicker, preview } from "./photos.js";
import { button, el, filled, form, newKey, say, show, t } from "./shell.js";
import { account, isBusy, tap } from "./turns.js";

/** @typedef {import("./draft_store.js").Draft} Draft */

const SUBMIT_PATIENCE_MS = 20_000;

let home;

/** @param {Draft} draft */
const problemOf = ({ problem, code }) =>
  problem && el("p.warning", code === "VERSION_CONFLICT" ? t("draftOutdated") : problem);

function discardButton(draft, back) {
  const question = t(draft.state === "waiting" ? "draftDiscardWaitingSure" : "draftDiscardSure");
  return button("button", t("draftDiscard"), () => confirm(question) && discard(draft).then(back));
}

/** @param {Draft} draft */
function formOf(draft, label = "", send = null) {
  const node = form(draft.fields, label, send);
  for (const input of draft.values ? node.querySelectorAll("[name]") : []) {
    if (input.type === "checkbox") input.checked = input.name in draft.values;
    else input.value = draft.values[input.name] ?? "";
  }
  return node;
}

/** Resolves once there is no sense in making a person wait. */
const tooSlow = () =>
  new Promise((goOn) => {
    const listening = new AbortController();
    const enough = () => goOn(listening.abort());
    outbox.addEventListener("change", () => isStalled() && enough(), { signal: listening.signal });
    setTimeout(enough, isStalled() ? 0 : SUBMIT_PATIENCE_MS);
  });

/** @param {Draft} draft */
function edit(draft, back) {
  const send = async (values) => {
    await save(Object.assign(draft, { values, body: { ...values, ...draft.fixed }, state: "waiting", problem: "" }));
    navigator.storage?.persist?.();
    const sending = submit(draft);
    hurry();
    const outcome = await Promise.race([sending, tooSlow()]);
    if (outcome?.state === "refused") {
      edit(draft, back);
      return say(false, `${t("draftRefused")} ${problemOf(draft).textContent}`);
    }
    if (!outcome) sending.then(announce);
    await back();
    if (draft.state === "sent") say(true, t("draftSent"));
    else if (draft.state === "waiting") mention(t("draftKept"));
  };
  const node = formOf(draft, t("draftSubmit"), send);
  node.oninput = () => save(Object.assign(draft, { values: filled(node) }));
  node.lastElementChild.before(...filePicker(draft));
  const note = draft.note && el("section.card", el("p", draft.note));
  show({ title: draft.title, back }, problemOf(draft), note, node, discardButton(draft, back));
}

/**
 * One that waits may already have arrived, so it can be read but no longer edited.
 *
 * @param {Draft} draft
 */
function waitingCard(draft, back) {
  const node = formOf(draft);
  for (const input of node.elements) input.disabled = true;
  const photos = draft.files.map((file) => el("figure", preview(file)));
  return el("section.card", node, el("div.photos", photos), discardButton(draft, back));
}

/**
 * Show a form whose values and files are kept as they are entered. An unfinished draft for the same `path` goes on, and
 * one that waits for a signal is shown in its place. With `repeats`, a second one can then be begun on purpose.
 *
 * `fields` are those of the shell's `form`. Their values are posted to `path` with `fixed` (such as a version) and
 * `evidence`, the ids of the files, which are uploaded for `about`: a scope type and an id, as in ["task", 7].
 */
export async function openDraft({ title, note = "", path, about, fields, fixed = {}, back = home, repeats = false }) {
  const here = (await myDrafts()).filter((draft) => draft.path === path);
  const waiting = here.filter(({ state }) => state === "waiting");
  const unfinished = here.find(({ state }) => state !== "waiting");
  const draft = unfinished ?? { id: newKey(), owner: account.id, begun: Date.now(), files: [] };
  const begin = () => edit({ ...draft, title, note, path, about, fields, fixed, state: "editing", problem: "" }, back);
  if (!waiting.length) return begin();
  show(
    { title, back },
    el("p.warning", t("draftWaitsAlready")),
    waiting.map((one) => waitingCard(one, back)),
    repeats && button("button", t("draftAnother"), begin),
  );
}

/**
 * Gives a function that marks, in a list, the drafts of a path.
 *
 * @param {(values: Record<string, string>) => string} [gist] What to say of each one's content.
 */
export async function draftMarks(gist = () => "") {
  const drafts = await myDrafts();
  const mark = ({ id, state, values = {} }) => {
    const node = el("small.mark", t("draftMark", { state: t(`draftIs_${state}`) }), ` ${gist(values)}`);
    node.dataset.draft = id;
    return node;
  };
  return (path) => drafts.filter((draft) => draft.path === path).map(mark);
}

async function listDrafts() {
  const drafts = await myDrafts();
  if (!drafts.length) return home();
  const card = (draft) =>
    el(
      "section.card",
      el(
        "p",
        el("strong", draft.title),
        el("small", `${timeIn(undefined, draft.begun)} · ${t(`draftIs_${draft.state}`)}`),
      ),
      problemOf(draft),
      draft.state === "waiting"
        ? el("details", el("summary", t("draftOpen")), waitingCard(draft, listDrafts))
        : button("button", t("draftOpen"), () => edit(draft, listDrafts)),
    );
  show({ title: t("drafts"), back: home }, el("div.drafts", drafts.map(card)));
}

const shortcut = Object.assign(el("button.warning"), { type: "button", onclick: () => tap(listDrafts) });

async function countDrafts() {
  const { length } = await myDrafts();
  Object.assign(shortcut, { hidden: !length, textContent: t("draftCount", { count: length }) });
}

/**
 * The outcome of one that nobody waited for.
 *
 * @param {Draft} draft
 */
async function announce(draft) {
  if (draft.state === "waiting" || draft.owner !== account.id) return;
  if (isBusy()) return document.addEventListener("idle", () => announce(draft), { once: true });
  for (const mark of document.querySelectorAll(`[data-draft="${draft.id}"]`)) {
    mark.firstChild.replaceWith(t(`draftIs_${draft.state}`));
  }
  await (document.querySelector(".drafts") ? listDrafts() : countDrafts());
  if (draft.state === "refused") return say(false, t("draftWasRefused", draft));
  document.dispatchEvent(new Event("draftsent"));
  if (!complaint()) say(true, t("draftWasSent", draft));
}

/** For the `menu`: the way to this person's drafts, shown while they have any. Those that wait are sent meanwhile. */
export async function draftsButton(menu) {
  home = menu;
  await countDrafts();
  for (const draft of await myDrafts()) if (draft.state === "waiting" && !isInLine(draft)) submit(draft).then(announce);
  return shortcut;
}
