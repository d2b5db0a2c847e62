// Each module lists its menu entries: { perm, label (the id of a word), open }, and optionally `prepare`,
// which fetches ahead what the screen needs with no signal.
import { keepPage } from "../phone/offline.js";
import { Refusal, button, el, show, signOutButton, start, t } from "../phone/shell.js";
import { twoStepButton } from "../phone/two_step.js";
import { draftsButton, known, staleWarning } from "./drafts.js";
import harvest from "./harvest.js";
import incidents from "./incidents.js";
import packing from "./packing.js";
import pickup from "./pickup.js";
import production from "./production.js";
import { site } from "./site.js";

const ENTRIES = [production, harvest, packing, pickup, incidents].flat();

async function home() {
  let me = { permissions: [], duties: [] };
  try {
    me = await known("me");
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 403)) throw error;
  }
  Object.assign(site, { me, home });
  const offered = ENTRIES.filter(({ perm }) => me.permissions.includes(perm));
  for (const { prepare } of offered) prepare?.();
  const menu = el("nav.menu", offered.map(({ label, open }) => button("button.primary", t(label), () => open())));
  const duties = me.duties.map(({ label }) => el("small", label));
  show(
    { title: document.title },
    staleWarning(),
    await draftsButton(),
    offered.length ? menu : el("p.warning", t("noDuty")),
    me.username && el("section.card", el("p", el("strong", me.name || me.username), duties)),
    me.username && twoStepButton(home),
    signOutButton(),
  );
}

start(home);
keepPage();
