// The one view of all that waits on this device, and of what became of the rest.
import { byId, el, plainButton, present, t } from "./dom.js";
import { journal, lines, waiting } from "./journal.js";
import { giveUp, hurry, kept, outbox, underway } from "./outbox.js";
import { account } from "./turns.js";

const panel = byId("queue");
const history = byId("journal");
const list = el("p");
const trouble = el("p");
const awaited = () => [...underway.values()].find(({ letter, failures }) => failures && !letter.background);
const abandon = plainButton(t("giveUp"), () => {
  const key = awaited()?.letter.key;
  if (key && (!awaited().letter.label || confirm(t("giveUpSure")))) giveUp(key);
});
const ways = el("div", plainButton(t("retry"), hurry), abandon);
panel.append(list, trouble, ways);

// With no signal after a reload, the page cannot ask who is signed in.
const isMine = (letter) => letter.owner === account.id || (!account.id && !letter.background);

function drawQueue() {
  const mine = kept().filter(isMine);
  const texts = [...mine.map(({ label }) => label), ...waiting().map(({ text }) => text)];
  const stalled = awaited() ?? [...underway.values()].find(({ failures }) => failures);
  list.textContent = texts.length ? t("waitingList", { count: texts.length, texts: texts.join(" · ") }) : "";
  trouble.textContent = stalled ? stalled.problem || t("resending") : "";
  ways.hidden = !stalled;
  abandon.hidden = !awaited();
  panel.hidden = !texts.length && !stalled;
}

function drawHistory() {
  const all = lines().filter(({ state }) => state !== "read");
  history.hidden = !all.length;
  if (!history.open) return;
  const item = ({ id, at, state, text, cause }) => {
    const time = new Date(at).toLocaleTimeString(document.documentElement.lang);
    const node = el(
      `li.${state}`,
      el("b", t(`lineIs_${state}`)),
      el("span", text),
      el("small", `${time} ${cause ?? ""}`),
    );
    node.dataset.line = id;
    return node;
  };
  history.lastElementChild.replaceChildren(...present(all.reverse().map(item)));
}

outbox.addEventListener("change", drawQueue);
journal.addEventListener("change", drawQueue);
journal.addEventListener("change", drawHistory);
history.addEventListener("toggle", drawHistory);
document.addEventListener("screen", drawQueue);
drawHistory();
