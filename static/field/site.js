// What the field page's screens share: the API, who is signed in, and the way home.
import { api, timeIn } from "../phone/shell.js";

export { scanning } from "../phone/scanner.js";

/** `me` is the answer of GET me; `home` shows the menu. */
export const site = {};
export const field = (path, body) => api(`/api/field/v1/${path}`, body);

export const beijingTime = (moment) => timeIn("Asia/Shanghai", moment);
