// What lets a page open, and show what it last knew, with no signal.
import { KNOWN, Refusal, api, send } from "./shell.js";

const PATIENCE_MS = 4000;

/** `stale` says that the last `recall` had to answer from the phone. */
export const signal = { stale: false };

/** GET. With no answer, the last one that this phone got. Signing out forgets them all. */
export async function recall(path) {
  const known = localStorage.getItem(KNOWN + path);
  try {
    const answer = known ? await send(path, null, null, PATIENCE_MS) : await api(path);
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
export const remember = (path) =>
  send(path).then((answer) => localStorage.setItem(KNOWN + path, JSON.stringify(answer)), () => {});

/** Install `worker.js` from beside the page. Browsers allow that only over HTTPS, or on localhost. */
export async function keepPage() {
  if (!navigator.serviceWorker) return;
  await navigator.serviceWorker.register("worker.js");
  // This first visit was loaded without the worker, so it is told what the page consists of.
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  (await navigator.serviceWorker.ready).active.postMessage([location.href, ...loaded]);
}
