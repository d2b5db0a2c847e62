// What the field page's forms need in order to work with no signal.
import { ROOT } from "../phone/dom.js";
import { everyPage, recall, remember, signal } from "../phone/offline.js";
import { el, t } from "../phone/shell.js";

export { draftMarks, draftsButton, openDraft } from "../phone/drafts.js";

/** GET that also answers with no signal, if it was fetched or `prefetch`ed before. */
export const known = (path) => recall(ROOT + path);
export const prefetch = (...paths) => Promise.all(paths.map((path) => remember(ROOT + path)));
/** The same for all the rows of a paged list. */
export const knownRows = (path) => recall(ROOT + path, everyPage);
export const prefetchRows = (path) => remember(ROOT + path, everyPage);
export const staleWarning = () => signal.stale && el("p.warning", t("draftStale"));

/** A moment in Beijing, as the value of a datetime-local input. */
export const beijingInput = (moment = Date.now()) =>
  new Date(moment).toLocaleString("sv", { timeZone: "Asia/Shanghai" }).slice(0, 16).replace(" ", "T");
