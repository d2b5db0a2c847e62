// What the field page's screens share: the API, who is signed in, and the way home.
import { api, book as bookAt, timeIn } from "../phone/shell.js";

export { scanning } from "../phone/scanner.js";

const ROOT = document.body.dataset.api;

/** `me` is the answer of GET me; `home` shows the menu. */
export const site = {};

/** For a request that books nothing. */
export const field = (path, body = undefined) => api(ROOT + path, body);
/** @type {typeof bookAt} */
export const book = (path, ...rest) => bookAt(ROOT + path, ...rest);
export const beijingTime = (moment) => timeIn("Asia/Shanghai", moment);
