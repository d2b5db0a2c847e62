import { draftsButton } from "../../phone/drafts.js";
import { noteDuties, nothingOffered, shutOut, watchDuties } from "../../phone/duties.js";
import { keepPage } from "../../phone/offline.js";
import { scanning } from "../../phone/scanner.js";
import { api, button, el, show, signOutButton, start, t } from "../../phone/shell.js";
import { resume } from "../../phone/turns.js";
import { twoStepButton } from "../../phone/two_step.js";
import { overflowWarning } from "./cards.js";
import { chooseCount, walkZone } from "./counting.js";
import { hold, merge, split } from "./keeping.js";
import { loads, openLoad } from "./loading.js";
import { find, lookUpScreen } from "./looking.js";
import { choosePallet, putAway, reportBlocked } from "./moving.js";
import { orders, ship } from "./picking.js";
import { plans, receive, resumeUnusual } from "./receiving.js";
import { ask, lastPlace, site, standAt } from "./site.js";

/** Each is named by its phrase, and offered to whoever has its permission. */
const MENU = {
  receive: { open: plans, perm: "inventory.receive_goods" },
  putAway: { open: putAway, perm: "inventory.move_by_pda" },
  move: { open: choosePallet, perm: "inventory.move_by_pda" },
  lookUp: { open: lookUpScreen, perm: "inventory.view_stockpallet" },
  pick: { open: orders, perm: "inventory.ship_goods" },
  loads: { open: loads, perm: "inventory.ship_goods" },
  count: { open: chooseCount, perm: "inventory.manage_stock" },
  split: { open: split, perm: "inventory.manage_stock" },
  merge: { open: merge, perm: "inventory.manage_stock" },
  hold: { open: hold, perm: "inventory.manage_stock" },
  reportBlocked: { open: reportBlocked, perm: "resources.report_location" },
};
/** The other places that a reload comes back to. */
const INSIDE = { plan: receive, unusual: resumeUnusual, order: ship, load: openLoad, zone: walkZone };

/** Gives the warehouses in which this person works, and enters the one that they last chose. */
async function enter() {
  const me = await api("/api/field/v1/me").catch(shutOut);
  noteDuties(me);
  await resume(me.id);
  const warehouses = await ask("warehouses").catch((error) => (error.status === 403 ? [] : Promise.reject(error)));
  const remembered = warehouses.find(({ id }) => String(id) === localStorage.getItem("warehouse"));
  const chosen = warehouses.length === 1 ? warehouses[0] : remembered;
  Object.assign(site, { id: null }, chosen, {
    home,
    me,
    drafts: await draftsButton(home),
  });
  return warehouses;
}

function menu(warehouses) {
  standAt();
  if (!site.id) return chooseWarehouse(warehouses);
  const offered = Object.entries(MENU).filter(([, { perm }]) => site.me.permissions.includes(perm));
  const entry = ([word, { open }]) => button("button.primary", t(word), () => open());
  scanning(
    { title: `${site.code} ${site.name}`, prompt: t("scanAnything"), scan: find },
    overflowWarning(),
    site.drafts,
    el("nav.menu", offered.map(entry)),
    warehouses.length > 1 && button("button", t("chooseWarehouse"), () => chooseWarehouse(warehouses)),
    twoStepButton(home),
    signOutButton(),
  );
}

const home = async () => menu(await enter());

function chooseWarehouse(warehouses) {
  const choice = ({ id, code, name }) =>
    button("button.item", `${code} ${name}`, () => {
      localStorage.setItem("warehouse", id);
      return home();
    });
  const choices = warehouses.length ? warehouses.map(choice) : nothingOffered(site.me);
  show({ title: t("chooseWarehouse") }, choices, signOutButton());
}

async function open() {
  const warehouses = await enter();
  const [name, ...details] = lastPlace();
  const screen = site.id && (MENU[name]?.open ?? INSIDE[name]);
  try {
    await (screen ? screen(...details) : menu(warehouses));
  } catch (error) {
    menu(warehouses);
    throw error;
  }
}

watchDuties(home);
start(open);
keepPage();
