// Drafts and their photos, kept in IndexedDB until the server has them. A draft's id is its idempotency key.
import { ROOT } from "./dom.js";
import { newKey, send } from "./http.js";
import { deliver, giveUp, keep, underway } from "./outbox.js";
import { account, explained, rethrow } from "./turns.js";

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {number} owner
 * @property {number} begun
 * @property {string} title
 * @property {string} [note]
 * @property {string} path Below the page's API.
 * @property {[string, number]} about The scope type and id that its files are uploaded for.
 * @property {Record<string, any>} fields
 * @property {object} fixed
 * @property {Record<string, string>} [values]
 * @property {object} [body]
 * @property {{ key: string, blob: Blob, name: string, id?: number }[]} files
 * @property {string} state "editing", "waiting" (submitted, with no answer yet), "refused" or "sent".
 * @property {string} [problem]
 * @property {string} [code]
 */

const UPLOAD_TIMEOUT_MS = 300_000;

const settled = (request, event) =>
  new Promise((resolve, reject) => {
    request.addEventListener(event, () => resolve(request.result));
    for (const failure of ["error", "abort"]) request.addEventListener(failure, () => reject(request.error));
  });

let database;

async function inStore(mode, ask) {
  if (!database) {
    const opening = indexedDB.open(`drafts:${location.pathname}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore("drafts", { keyPath: "id" });
    database = settled(opening, "success");
  }
  const transaction = (await database).transaction("drafts", mode);
  const request = ask(transaction.objectStore("drafts"));
  await settled(transaction, "complete");
  return request.result;
}

// A sending that is under way or in line must neither bring these back nor finish them.
const discarded = new Set();

/** @param {Draft} draft */
export const save = async (draft) => discarded.has(draft.id) || inStore("readwrite", (store) => store.put(draft));
const erase = (draft) => inStore("readwrite", (store) => store.delete(draft.id));

/**
 * Those of whoever is signed in, oldest first. Several people may share a phone.
 *
 * @returns {Promise<Draft[]>}
 */
export async function myDrafts() {
  const all = await inStore("readonly", (store) => store.getAll());
  return all.filter((draft) => draft.owner === account.id).sort((a, b) => a.begun - b.begun);
}

/** @param {Draft} draft */
export async function discard(draft) {
  discarded.add(draft.id);
  giveUp(draft.id);
  await erase(draft);
  // Without a signal these fail, and the server cleans up by itself.
  for (const { id } of draft.files) if (id) send(`${ROOT}evidence/${id}/discard`, {}, newKey()).catch(() => {});
}

/**
 * @param {Draft} draft
 * @param {typeof send} post
 */
async function postWithFiles(draft, post) {
  for (const file of draft.files.filter(({ id }) => !id)) {
    const upload = new FormData();
    upload.set("scope_object_type", draft.about[0]);
    upload.set("scope_object_id", String(draft.about[1]));
    upload.set("file", file.blob, file.name);
    try {
      file.id = (await post(`${ROOT}evidence`, upload, file.key, UPLOAD_TIMEOUT_MS)).id;
    } catch (error) {
      if (error.status === 400) error.message = `${file.name}: ${error.details?.file ?? error.message}`;
      throw error;
    }
    await save(draft);
  }
  return post(ROOT + draft.path, { ...draft.body, evidence: draft.files.map(({ id }) => id) }, draft.id);
}

const letterOf = ({ id, owner, title, path }) => ({ key: id, owner, label: title, path, background: true });

/** @param {Draft} draft */
async function sendDraft(draft) {
  if (discarded.has(draft.id) || draft.owner !== account.id) return;
  const attempt = (post) =>
    postWithFiles(draft, post).catch(async (error) => {
      if (error.code !== "EVIDENCE_EXPIRED") throw error;
      draft.files = draft.files.map(({ blob, name }) => ({ blob, name, key: newKey() }));
      await save(draft);
      return postWithFiles(draft, post);
    });
  try {
    await deliver(letterOf(draft), { attempt });
    draft.state = "sent";
    await erase(draft);
  } catch (error) {
    if (error.status === 401 || ["SIGNED_OUT", "GIVEN_UP"].includes(error.code)) return;
    await save(Object.assign(draft, { state: "refused", problem: explained(error), code: error.code }));
  }
}

/** @type {Map<string, Promise<Draft>>} */
const inLine = new Map();
let last = Promise.resolve();

/**
 * Send it after those before it, for as long as that takes. Gives it back "sent", "refused" or still "waiting".
 *
 * @param {Draft} draft
 */
export function submit(draft) {
  keep(letterOf(draft));
  last = last.then(() => sendDraft(draft)).catch(rethrow);
  inLine.set(
    draft.id,
    last.then(() => {
      inLine.delete(draft.id);
      return draft;
    }),
  );
  return inLine.get(draft.id);
}

/** @param {Draft} draft */
export const isInLine = (draft) => inLine.has(draft.id);
export const isStalled = () => [...underway.values()].some(({ letter, failures }) => letter.background && failures);
