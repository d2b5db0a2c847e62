import { Refusal, button, el, show, signOutButton, start, t } from "../../phone/shell.js";
import { twoStepButton } from "../../phone/two_step.js";
import { choosePallet, lookUpScreen, putAway, reportBlocked } from "./moving.js";
import { plans } from "./receiving.js";
import { orders } from "./shipping.js";
import { overflowWarning, pda, site } from "./site.js";

async function home() {
  let warehouses = [];
  try {
    warehouses = await pda("warehouses");
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 403)) throw error;
  }
  const remembered = warehouses.find(({ id }) => String(id) === localStorage.getItem("warehouse"));
  const chosen = warehouses.length === 1 ? warehouses[0] : remembered;
  if (!chosen) return chooseWarehouse(warehouses);
  Object.assign(site, chosen, { home });
  const tasks = { receive: plans, putAway, move: choosePallet, lookUp: lookUpScreen, pick: orders, reportBlocked };
  show(
    { title: `${site.code} ${site.name}` },
    overflowWarning(),
    el("nav.menu", Object.entries(tasks).map(([id, open]) => button("button.primary", t(id), () => open()))),
    warehouses.length > 1 && button("button", t("chooseWarehouse"), () => chooseWarehouse(warehouses)),
    twoStepButton(home),
    signOutButton(),
  );
}

function chooseWarehouse(warehouses) {
  const choice = ({ id, code, name }) =>
    button("button.item", `${code} ${name}`, () => {
      localStorage.setItem("warehouse", id);
      return home();
    });
  const choices = warehouses.length ? warehouses.map(choice) : el("p.warning", t("noDuty"));
  show({ title: t("chooseWarehouse") }, choices, signOutButton());
}

start(home);
