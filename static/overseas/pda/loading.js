// Loading a planned vehicle, and confirming that a vehicle has left.
import { scanning } from "../../phone/scanner.js";
import { button, el, t } from "../../phone/shell.js";
import { ship } from "./picking.js";
import { ask, book, chooseDocument, confirming, standAt } from "./site.js";

export const orderName = (order) => order.reference || order.orderNo;
const progress = (load) => t("loadProgress", { done: load.loadedCount, all: load.orderCount });

export const loads = () =>
  chooseDocument({
    path: "loads",
    statuses: "PLANNED",
    words: { title: "loads", prompt: "scanLoad", unknown: "noLoad" },
    describe: (load) => [load.vehicle, `${load.loadNo} · ${progress(load)}`],
    open: openLoad,
  });

/** Leaving cannot be undone, so it shows what leaves and what is short. Only a shortage that was shown is accepted. */
export async function confirmDeparture({ path, vehicle, orders, back, after }) {
  const fresh = await Promise.all(orders.map(({ id }) => ask(`outbound-orders/${id}`)));
  const acceptShort = fresh.some(({ shortages }) => shortages.length);
  const line = (order) => [
    el("p", el("strong", orderName(order)), el("small", `${order.customerName} · ${order.shipTo}`)),
    order.shortages.map((shortage) => el("p.warning", t("skuShort", shortage))),
  ];
  const done = t(acceptShort ? "leftShort" : "left", { vehicle, names: fresh.map(orderName).join(", ") });
  const action = () => book(`${path}/depart`, { acceptShort }, done).then(after);
  const label = t(acceptShort ? "departShort" : "departSure", { vehicle });
  confirming({ title: vehicle, back, label, action }, fresh.map(line), el("small", t("cannotBeUndone")));
}

export async function openLoad(id) {
  const load = await ask(`loads/${id}`);
  if (load.status !== "PLANNED") return loads();
  const { vehicle, orders } = load;
  const again = () => openLoad(id);
  const scan = (code) => book(`loads/${id}/load-order`, { code }, t("loadedOn", { name: code, vehicle })).then(again);
  const card = (order) =>
    el(
      "section.card",
      el(
        "p",
        el("strong", `${orderName(order)} · ${order.statusLabel}`),
        el("small", `${order.customerName} · ${order.shipTo}`),
      ),
      order.shortQty !== "0" && el("p.warning", t("orderShort", { count: order.shortQty })),
      order.status === "PICKED" && button("button", t("load"), () => scan(order.orderNo)),
      order.status === "PICKING" && button("button", t("goPick"), () => ship(order.id)),
    );
  const depart = () => confirmDeparture({ path: `loads/${id}`, vehicle, orders, back: again, after: loads });
  standAt("load", id);
  scanning(
    { title: vehicle, back: loads, prompt: t("scanOrderToLoad"), scan },
    el("p", `${load.loadNo} · ${progress(load)}`),
    orders.map(card),
    load.orderCount > 0 && load.loadedCount === load.orderCount && button("button.primary", t("depart"), depart),
  );
}
