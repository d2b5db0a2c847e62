// What the field page's screens share: the API, who is signed in, and the way home.
import { ROOT } from "../phone/dom.js";
import { api, timeIn } from "../phone/shell.js";

export { scanning } from "../phone/scanner.js";
export { book } from "../phone/shell.js";

/** `me` is the answer of GET me; `home` shows the menu. */
export const site = {};

/** For a request that books nothing. */
export const field = (path, body = undefined) => api(ROOT + path, body);
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const beijingTime = (moment) => timeIn("Asia/Shanghai", moment);
