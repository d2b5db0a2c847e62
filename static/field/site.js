// What the field page's screens share: the API, who is signed in, and the way home.
import { api } from "../phone/shell.js";

export { scanning } from "../phone/scanner.js";

/** `me` is the answer of GET me; `home` shows the menu. */
export const site = {};
export const field = (path, body) => api(`/api/field/v1/${path}`, body);

export function beijingTime(moment) {
  const parts = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" };
  return new Date(moment).toLocaleString(document.documentElement.lang, { ...parts, timeZone: "Asia/Shanghai" });
}
