// Each module lists its menu entries: { perm, label (the id of a word), open }, and optionally `prepare`,
// which fetches ahead what the screen needs with no signal.
import { noteDuties, nothingOffered, shutOut, watchDuties } from "../phone/duties.js";
import { keepPage } from "../phone/offline.js";
import { button, el, show, signOutButton, start, t } from "../phone/shell.js";
import { resume } from "../phone/turns.js";
import { twoStepButton } from "../phone/two_step.js";
import harvestInspection from "./desk/harvests.js";
import supplyInspection from "./desk/supplies.js";
import support from "./desk/support.js";
import { draftsButton, known, staleWarning } from "./drafts.js";
import harvest from "./harvest.js";
import incidents from "./incidents.js";
import packing from "./packing.js";
import pickup from "./pickup.js";
import production from "./production.js";
import { site } from "./site.js";

const ENTRIES = {
  farm_desk: [support, supplyInspection, harvestInspection].flat(),
  farm_work: [production, harvest, packing, pickup, incidents].flat(),
};
// The workspace to which this person has switched since the page opened.
let chosen;
document.addEventListener("signedout", () => (chosen = undefined));

async function home() {
  const me = await known("me").catch(shutOut);
  noteDuties(me);
  Object.assign(site, { me, home });
  await resume(me.id);
  const entriesOf = (workspace) => ENTRIES[workspace].filter(({ perm }) => me.permissions.includes(perm));
  // What a phone kept for when it has no signal may not name the workspaces.
  const usable = (me.workspaces ?? ["farm_work"]).filter((workspace) => entriesOf(workspace).length);
  const current = usable.includes(chosen) ? chosen : usable[0];
  const offered = current ? entriesOf(current) : [];
  for (const { prepare } of usable.flatMap(entriesOf)) prepare?.();
  const switchTo = (workspace) =>
    button("button", t("goTo", { workspace: t(workspace) }), () => {
      chosen = workspace;
      return home();
    });
  const menu = el("nav.menu", offered.map(({ label, open }) => button("button.primary", t(label), () => open())));
  const duties = me.duties.map(({ label }) => el("small", label));
  show(
    { title: current === "farm_desk" ? t(current) : document.title },
    staleWarning(),
    await draftsButton(home),
    offered.length ? menu : nothingOffered(me),
    usable.filter((workspace) => workspace !== current).map(switchTo),
    me.username && el("section.card", el("p", el("strong", me.name || me.username), duties)),
    me.username && twoStepButton(home),
    signOutButton(),
  );
}

watchDuties(home);
start(home);
keepPage();
