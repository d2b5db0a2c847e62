// What lets a page open, and show what it last knew, with no signal.
import { KNOWN, Refusal, api, send } from "./shell.js";

const PATIENCE_MS = 4000;

/** `stale` says that the last `recall` had to answer from the phone. */
export const signal = { stale: false };

const oneAnswer = (path, get) => get(path);

/** A `read` that gives all the rows of a paged list. They are kept together, or not at all. */
export async function everyPage(path, get) {
  const rows = [];
  for (let page = 1; ; page += 1) {
    const { results, next } = await get(`${path}?page_size=100&page=${page}`);
    rows.push(...results);
    if (!next) return rows;
  }
}

/** GET. With no answer, the last one that this phone got. Signing out forgets them all. */
export async function recall(path, read = oneAnswer) {
  const known = localStorage.getItem(KNOWN + path);
  try {
    const answer = await read(path, known ? (address) => send(address, null, null, PATIENCE_MS) : api);
    localStorage.setItem(KNOWN + path, JSON.stringify(answer));
    signal.stale = false;
    return answer;
  } catch (error) {
    if (error instanceof Refusal) {
      localStorage.removeItem(KNOWN + path);
      throw error;
    }
    signal.stale = true;
    return JSON.parse(known);
  }
}

/** Fetch ahead what `recall` may be asked for later. */
export const remember = (path, read = oneAnswer) =>
  read(path, send).then((answer) => localStorage.setItem(KNOWN + path, JSON.stringify(answer)), () => {});

/** Install `worker.js` from beside the page. Browsers allow that only over HTTPS, or on localhost. */
export async function keepPage() {
  if (!navigator.serviceWorker) return;
  await navigator.serviceWorker.register("worker.js");
  // This first visit was loaded without the worker, so it is told what the page consists of.
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  (await navigator.serviceWorker.ready).active.postMessage([location.href, ...loaded]);
}
