// Drafts and their photos, kept in IndexedDB until the server has them. A draft's id is its idempotency key,
// so however often it is sent, it counts once.
//
// A draft: { id, owner, path, about: [scope type, id], body, files: [{ key, blob, name, id }], state, problem }.
// Its state is "editing", "waiting" (submitted, with no answer yet) or "refused".
import { isFinal, newKey, send } from "./shell.js";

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

// A sending that is under way must neither bring these back nor finish them.
const discarded = new Set();

export const keep = async (draft) => discarded.has(draft.id) || inStore("readwrite", (store) => store.put(draft));
const forget = (draft) => inStore("readwrite", (store) => store.delete(draft.id));

/** One person's drafts, oldest first. Several people may share a phone. */
export async function draftsOf(owner) {
  const all = await inStore("readonly", (store) => store.getAll());
  return all.filter((draft) => draft.owner === owner).sort((a, b) => a.begun - b.begun);
}

export async function discard(root, draft) {
  discarded.add(draft.id);
  await forget(draft);
  // Without a signal these fail, and the server cleans up by itself.
  for (const { id } of draft.files) if (id) send(`${root}evidence/${id}/discard`, {}, newKey()).catch(() => {});
}

let signOuts = 0;
document.addEventListener("signedout", () => (signOuts += 1));

async function post(root, draft, turn) {
  const sendAsOwner = (...request) => {
    if (turn !== signOuts || discarded.has(draft.id)) throw new Error("Called off");
    return send(...request);
  };
  for (const file of draft.files.filter(({ id }) => !id)) {
    const upload = new FormData();
    upload.set("scope_object_type", draft.about[0]);
    upload.set("scope_object_id", draft.about[1]);
    upload.set("file", file.blob, file.name);
    try {
      file.id = (await sendAsOwner(`${root}evidence`, upload, file.key, UPLOAD_TIMEOUT_MS)).id;
    } catch (error) {
      if (error.status === 400) error.message = `${file.name}: ${error.details?.file ?? error.message}`;
      throw error;
    }
    await keep(draft);
  }
  return sendAsOwner(root + draft.path, { ...draft.body, evidence: draft.files.map(({ id }) => id) }, draft.id);
}

async function deliver(root, draft, turn) {
  try {
    await post(root, draft, turn).catch(async (error) => {
      if (error.code !== "EVIDENCE_EXPIRED") throw error;
      draft.files = draft.files.map(({ blob, name }) => ({ blob, name, key: newKey() }));
      await keep(draft);
      await post(root, draft, turn);
    });
    draft.state = "sent";
    return await forget(draft);
  } catch (error) {
    const problem = error.status ? error.message : "";
    Object.assign(draft, { state: isFinal(error) ? "refused" : "waiting", problem, code: error.code });
    await keep(draft);
  }
}

let sending = Promise.resolve();

/** Send what waits, in order, until one gets no answer. Gives those drafts, each "sent", "refused" or "waiting". */
export function sendWaiting(root, owner) {
  const turn = signOuts;
  const round = async () => {
    const waiting = (await draftsOf(owner)).filter(({ state }) => state === "waiting");
    for (const draft of waiting) {
      await deliver(root, draft, turn);
      if (draft.state === "waiting") break;
    }
    return waiting;
  };
  return (sending = sending.then(round, round));
}
