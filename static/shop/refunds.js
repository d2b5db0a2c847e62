// Asking for a refund, and following the request.
import { act, button, download, el, form, newKey, Refusal, send, t } from "../phone/shell.js";
import { ask, label } from "./client.js";
import {
  buttons,
  card,
  empty,
  facts,
  goodsRow,
  headline,
  lotNote,
  money,
  note,
  options,
  paged,
  section,
  split,
  stepper,
  sure,
  tag,
  when,
} from "./parts.js";
import { quoteBox } from "./quotes.js";
import { forBuyers, link, page, write } from "./router.js";

const MAX_PHOTOS = 9;
const MAX_PHOTO_BYTES = 10 * 1024 * 1024;
const UPLOAD_TIMEOUT_MS = 120_000;
const UNPAID = ["sent_again", "rejected", "cancelled"];

export const reasonField = () => ({ label: t("reason"), required: true, rows: 3, maxLength: 200 });

export const refundCard = (request) =>
  link(
    "a.card",
    `refund/${request.id}`,
    split(
      el("h3", `${label("after_sale_kind", request.kind)} ${money(request.amount)}`),
      tag(label("after_sale_status", request.status)),
    ),
    note(
      `${when(request.created_at)} · ${request.lines.map(({ goods }) => goods.product_name).join(" · ") || t("freightAlone")}`,
    ),
  );

// A way of asking has its `content`, and `asked()`: its part of the request, or nothing while nothing is chosen.

const refundedRow = ({ goods, quantity, lots, lots_assumed }) =>
  goodsRow(
    goods,
    quantity > 0 && note(`× ${quantity}`),
    !lots_assumed && lots.map((part) => lotNote(part.lot, ...(lots.length > 1 ? [`× ${part.quantity}`] : []))),
  );

function byUnits(kind, lines, most, onchange) {
  const counts = lines.map((line) => stepper(0, line[most], { least: 0, onchange }));
  const chosen = () =>
    lines.map(({ line_id }, n) => ({ line_id, quantity: counts[n].value() })).filter(({ quantity }) => quantity > 0);
  return {
    content: lines.map((line, n) => [
      goodsRow(line.goods),
      split(el("span", t("unitsUpTo", { count: line[most] })), counts[n]),
    ]),
    asked: () => chosen().length > 0 && { kind, lines: chosen() },
  };
}

function byAmount(lines, oninput) {
  const inputs = lines.map(() => Object.assign(el("input"), { name: "amount", inputMode: "decimal", oninput }));
  const chosen = () =>
    lines
      .map(({ line_id }, n) => ({ line_id, amount: inputs[n].value.normalize("NFKC").trim() }))
      .filter(({ amount }) => Number(amount) !== 0);
  return {
    content: lines.map((line, n) => [
      goodsRow(line.goods),
      el("label", t("amountUpTo", { amount: money(line.refundable_amount) }), inputs[n]),
    ]),
    asked: () => chosen().length > 0 && { kind: "money_only", lines: chosen() },
  };
}

/** Those that apply to this order, each with its name and a sentence. */
function waysToAsk({ lines, freight_amount }, onchange) {
  const having = (column) => lines.filter((line) => line[column] > 0);
  const [returnable, payable] = [having("returnable_qty"), having("refundable_amount")];
  const freight = { content: [], asked: () => ({ kind: "money_only", freight_only: true }) };
  return [
    payable.length > 0 && [byAmount(payable, onchange), t("someAmount"), t("someAmountMeans")],
    lines.length > 0 && [
      byUnits("money_only", lines, "refundable_qty", onchange),
      label("after_sale_kind", "money_only"),
      t("moneyOnlyMeans"),
    ],
    returnable.length > 0 && [
      byUnits("goods_back", returnable, "returnable_qty", onchange),
      label("after_sale_kind", "goods_back"),
      t("goodsBackMeans"),
    ],
    freight_amount > 0 && [freight, t("freightAlone"), money(freight_amount)],
  ].filter(Boolean);
}

const quoteFacts = (quote) =>
  facts(
    [t("refundAmount"), el("span.price", money(quote.amount))],
    [t("ofWhichFreight"), quote.goods_amount > 0 && quote.freight_amount > 0 && money(quote.freight_amount)],
  );

const thumbnail = (src) => Object.assign(el("img"), { src, alt: t("refundPhoto") });

async function upload(id, file) {
  if (file.size > MAX_PHOTO_BYTES) throw new Refusal({ message: t("photoTooLarge") });
  const body = new FormData();
  body.append("file", file);
  try {
    return await send(`/api/v1/orders/${id}/refund-photos`, body, newKey(), UPLOAD_TIMEOUT_MS);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal({ message: t("noConnection") });
  }
}

/** Each photo is uploaded when it is chosen. The node's `value()` is their ids. */
function photoPicker(id) {
  const shown = el("div.photos");
  const ids = () => [...shown.children].map((figure) => figure.photoId);
  const accept = "image/jpeg,image/png,image/webp";
  const input = Object.assign(el("input"), { type: "file", accept, multiple: true, hidden: true });
  const add = async (files) => {
    if (ids().length + files.length > MAX_PHOTOS) throw new Refusal({ message: t("photoLimits") });
    for (const file of files) {
      const photo = await upload(id, file);
      const remove = button("button", t("removePhoto"), () => figure.remove());
      const figure = Object.assign(el("figure", thumbnail(URL.createObjectURL(file)), remove), { photoId: photo.id });
      shown.append(figure);
    }
  };
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    act(() => add(files));
  };
  const choose = Object.assign(el("button", t("addPhotos")), { type: "button", onclick: () => input.click() });
  return Object.assign(card(shown, choose, input, note(t("photoLimits"))), { value: ids });
}

async function askRefund(id) {
  const toOrder = link("a.button", `order/${id}`, t("seeOrder"));
  const offer = await ask(`orders/${id}/refund-options`).catch((error) => {
    if (error.status !== 409) throw error;
    return { refusal: error.message, lines: [] };
  });
  const ways = waysToAsk(offer, () => quote.outdated());
  if (!ways.length) return page(t("askRefund"), empty(offer.refusal ?? t("nothingToRefund"), toOrder));
  const details = card();
  const choice = options(
    ways.map(([way, name, means]) => [way, el("h3", name), note(means)]),
    ways.length === 1 ? ways[0][0] : null,
    (way) => {
      details.replaceChildren(...way.content.flat());
      quote.outdated();
    },
  );
  const asked = () => choice.value()?.asked();
  const quote = quoteBox(asked, (request) => ask(`orders/${id}/refund-quote`, request), quoteFacts);
  if (choice.value()) choice.onchange();
  const photos = photoPicker(id);
  const submit = async (values) => {
    if (!asked()) throw new Refusal({ message: t(choice.value() ? "chooseHowMuch" : "chooseKind") });
    await quote.requireSeen();
    const request = { ...values, ...asked(), photos: photos.value() };
    return write(`orders/${id}/after-sales`, request, { next: "refund/{id}" });
  };
  return page(
    t("askRefund"),
    section(t("refundKind"), choice),
    details,
    photos,
    card(quote, form({ reason: reasonField() }, t("sendRequest"), submit), note(t("refundWay"))),
  );
}

function trackingForm(request, action) {
  const fields = {
    carrier: { label: t("carrier"), required: true, value: request.carrier },
    tracking_no: { label: t("trackingNo"), required: true, value: request.tracking_no },
  };
  return form(fields, action, (values) => write(`after-sales/${request.id}/send-back`, values));
}

const sendingBack = (request) =>
  section(
    t("sendBackBy", { time: when(request.return_due_at) }),
    el("p", request.return_address),
    trackingForm(request, t("sentBack")),
  );

function appealing(request) {
  const submit = (values) => write(`after-sales/${request.id}/appeal`, values, { next: "refund/{id}" });
  return section(
    t("appeal"),
    el("p", t("appealBy", { time: when(request.appeal_ends_at) })),
    form({ reason: reasonField() }, t("appeal"), submit),
  );
}

/** The page does not wait for it. */
function storedPhoto(id) {
  const frame = Object.assign(el("a", el("span", t("refundPhoto"))), { target: "_blank" });
  const show = (href) => Object.assign(frame, { href }).replaceChildren(thumbnail(href));
  download(`/api/v1/refund-photos/${id}`).then(show, () => {});
  return frame;
}

async function refund(id) {
  const request = await ask(`after-sales/${id}`);
  const canWithdraw = ["pending_review", "awaiting_return"].includes(request.status);
  return page(
    t("refundTitle"),
    headline(
      label("after_sale_status", request.status),
      request.review_remark ||
        (request.status === "pending_review" && t(request.with_platform ? "withPlatform" : "underReview")),
    ),
    request.can_appeal && appealing(request),
    request.appeal_id && link("a.warning", `refund/${request.appeal_id}`, t("seeAppeal")),
    request.status === "awaiting_return" && sendingBack(request),
    card(
      request.lines.map(refundedRow),
      facts(
        [t(UNPAID.includes(request.status) ? "askedAmount" : "refundAmount"), el("b", money(request.amount))],
        [t("ofWhichFreight"), request.freight_amount > 0 && money(request.freight_amount)],
        [t("notApproved"), request.declined_amount > 0 && money(request.declined_amount)],
        [t("reason"), request.reason],
        [t("carrier"), request.carrier],
        [t("trackingNo"), request.tracking_no],
        [t("refundNo"), request.after_sale_no],
        [t("refundedAt"), when(request.refunded_at)],
      ),
      el("div.photos", request.photos.map(storedPhoto)),
    ),
    request.status === "returning" &&
      el("details", el("summary", t("correctTracking")), trackingForm(request, t("saveTracking"))),
    buttons(
      link("a.button", `order/${request.order_id}`, t("seeOrder")),
      canWithdraw && sure("button", t("takeBack"), t("takeBackSure"), `after-sales/${id}/withdraw`),
    ),
  );
}

async function refunds() {
  const nothing = empty(t("noRefunds"), link("a.button", "orders", t("myOrders")));
  return page(t("refunds"), await paged("after-sales", refundCard, nothing));
}

forBuyers({ "ask-refund": askRefund, refund, refunds });
