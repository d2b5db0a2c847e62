// One attempt at a request, and the token that goes with it.

const TOKEN = `token:${location.pathname}`;
/** Starts the keys of whatever else is kept for the person who is signed in. */
export const KNOWN = `known:${location.pathname}:`;
const TIMEOUT_MS = 20_000;

export const isSignedIn = () => Boolean(localStorage.getItem(TOKEN));
/** @param {string} token */
export const keepToken = (token) => localStorage.setItem(TOKEN, token);

export function forgetPerson() {
  for (const key of Object.keys(localStorage)) if (key === TOKEN || key.startsWith(KNOWN)) localStorage.removeItem(key);
}

/** A no, in the person's words. With a `status` it is the server's. */
export class Refusal extends Error {
  /** An earlier attempt may have gone through all the same. */
  inDoubt = false;

  /**
   * @param {{ message: string, code?: string, details?: any }} answer
   * @param {number} [status]
   */
  constructor({ message, code, details }, status) {
    super(message);
    this.code = code;
    this.details = details;
    this.status = status;
  }
}

// Not crypto.randomUUID(), which a page served over plain HTTP does not have.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function authorization() {
  const token = localStorage.getItem(TOKEN);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** How far the server's clock is `ahead` of the phone's, and when that was `heard`, in milliseconds. */
export const serverClock = { ahead: 0, heard: 0 };

/**
 * Late by the reply's way here, so nothing that waits for a moment comes too early.
 *
 * @param {string | null | undefined} now
 */
export function noteServerTime(now) {
  if (now) Object.assign(serverClock, { ahead: Date.parse(now) - Date.now(), heard: Date.now() });
}

/**
 * GET, or POST with a `body`. Throws a `Refusal` if the server said no, and anything else if its answer is unknown.
 *
 * @param {string} path
 * @param {object | FormData} [body]
 * @param {string} [key]
 */
export async function send(path, body, key, timeoutMs = TIMEOUT_MS, method = "POST") {
  const headers = { "Accept-Language": document.documentElement.lang, ...authorization() };
  const isUpload = body instanceof FormData;
  if (!isUpload) headers["Content-Type"] = "application/json";
  if (key) headers["Idempotency-Key"] = key;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  const request = body ? { method, body: isUpload ? body : JSON.stringify(body) } : {};
  try {
    const reply = await fetch(path, { ...request, headers, signal: timeout.signal });
    noteServerTime(reply.headers.get("X-Now"));
    const answer = reply.status === 204 ? null : await reply.json();
    if (reply.ok) return answer;
    const unfinished = answer.details?.pending || (reply.status >= 500 && answer.code !== "MAINTENANCE");
    throw unfinished ? new Error(answer.message) : new Refusal(answer, reply.status);
  } finally {
    clearTimeout(timer);
  }
}
