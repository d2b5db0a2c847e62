// The server's figure for what a buyer is asking for, as they type. Nothing is sent whose amount they have not seen.
import { el, Refusal, t } from "../phone/shell.js";
import { note } from "./parts.js";

const TYPING_PAUSE_MS = 250;

/**
 * Call the node's `outdated()` after each change, and `requireSeen()` before sending.
 *
 * @param {() => any} asked The present request, or nothing while it is incomplete.
 * @param {(request: any) => Promise<any>} quoteFor
 * @param {(quote: any) => Node} draw
 */
export function quoteBox(asked, quoteFor, draw) {
  const node = Object.assign(el("div", note(t("chooseFirst"))), { ariaLive: "polite" });
  const present = () => JSON.stringify(asked());
  let quoted, timer;
  const shows = () => Boolean(asked()) && quoted === present();
  node.update = async () => {
    const wanted = present();
    if (!asked()) return node.replaceChildren(note(t("chooseFirst")));
    const quote = await quoteFor(asked()).catch((error) => ({ error }));
    if (wanted !== present()) return;
    if (quote.error) return node.replaceChildren(el("p.warning", quote.error.message));
    quoted = wanted;
    node.replaceChildren(draw(quote));
  };
  node.outdated = () => {
    quoted = undefined;
    node.replaceChildren(note(t(asked() ? "loading" : "chooseFirst")));
    clearTimeout(timer);
    timer = setTimeout(node.update, TYPING_PAUSE_MS);
  };
  node.requireSeen = async () => {
    if (shows()) return;
    await node.update();
    throw new Refusal({ message: shows() ? t("checkAmount") : node.textContent });
  };
  return node;
}
