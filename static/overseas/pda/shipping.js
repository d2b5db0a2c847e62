import { button, el, form, say, show, t } from "../../phone/shell.js";
import { scanning } from "../../phone/scanner.js";
import { chooseDocument, pda, refuse, withReason } from "./site.js";

export const orders = () =>
  chooseDocument({
    path: "outbound-orders",
    statuses: "PENDING,PICKING,PICKED,LOADED",
    words: { title: "pick", prompt: "scanOrder", unknown: "noOrder" },
    name: (order) => order.reference || order.orderNo,
    open: ship,
  });

const taskCard = (task, ...more) =>
  el(
    "section.card",
    el("p.big", task.locationCode === "A0" ? t("a0") : task.locationCode),
    el("p", `${task.palletCode} · ${task.skuCode} ${task.skuName}`),
    el("p", t("pickProgress", { done: task.pickedQty, all: task.quantity }), task.shortQty !== "0" && el("small", t("short", { count: task.shortQty }))),
    more,
  );

async function ship(id) {
  const order = await pda(`outbound-orders/${id}`);
  const header = { title: order.reference || order.orderNo, back: orders };
  const step = (path, more = {}) => async (body = {}) => {
    const changed = await pda(path, { ...body, ...more });
    await (changed.orderNo && changed.status === "DISPATCHED" ? orders() : ship(id));
    say(true, changed.statusLabel);
  };
  const ofOrder = (action) => step(`outbound-orders/${id}/${action}`);
  const open = order.tasks.filter(({ status }) => status === "PENDING");

  function scan(palletCode) {
    const here = open.filter((task) => task.palletCode === palletCode);
    if (!here.length) throw refuse("nothingToPick", { code: palletCode });
    const units = (task) => ({ label: t("unitsTaken"), type: "number", min: 1, max: task.openQty, value: task.openQty, required: true });
    const card = (task) => taskCard(task, form({ quantity: units(task) }, t("confirmPick"), step(`pick-tasks/${task.id}/pick`, { palletCode })));
    show({ ...header, back: () => ship(id) }, here.map(card));
    say(true, palletCode);
  }

  const card = (task) =>
    taskCard(
      task,
      task.status === "PENDING" && withReason(t("restMissing"), step(`pick-tasks/${task.id}/short`)),
      task.pickedQty !== "0" && button("button", t("undoPick"), step(`pick-tasks/${task.id}/undo`)),
    );
  const vehicle = { vehicle: { label: t("vehicle"), required: true, value: order.vehicle, maxLength: 64 } };
  const content = [
    el("p", `${order.customerName} · ${order.statusLabel}`, el("small", order.shipTo)),
    order.canAllocate && button("button.primary", t("allocate"), ofOrder("allocate")),
    order.status === "PICKED" && form(vehicle, t("load"), ofOrder("load")),
    order.status === "LOADED" && button("button.primary", `${t("depart")}: ${order.vehicle}`, ofOrder("depart")),
    [...open, ...order.tasks.filter((task) => !open.includes(task))].map(card),
  ];
  if (open.length) scanning({ ...header, prompt: t("scanPallet"), scan }, content);
  else show(header, content);
}
