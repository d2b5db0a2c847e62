import { el, form, plainButton, t } from "../phone/shell.js";
import { contact, copyButton, showContact } from "./about.js";
import { ask, label, labelled, site, withQuery } from "./client.js";
import { afterConsent } from "./consent.js";
import { confirmed } from "./dialogs.js";
import { buttons, card, empty, facts, money, note, paged, section, signed, split, sure, tag, when } from "./parts.js";
import { onlineMethods } from "./paying.js";
import { forBuyers, link, page, write } from "./router.js";

const amountField = (more) => ({
  label: t("amount"),
  required: true,
  type: "number",
  inputMode: "decimal",
  min: 0.01,
  step: 0.01,
  ...more,
});
const owing = ({ owed, held_until }) => [
  owed > 0 && el("p.warning", t("owed", { amount: money(owed) })),
  held_until && el("p.warning", t("heldUntil", { time: when(held_until) })),
];

export const subjectNote = ({ subject }) => subject && [el("span", subject.goods), note(subject.order_nos.join("、"))];

function billRow(bill) {
  const content = [
    split(el("b", bill.subject?.kind || label("bill_type", bill.bill_type)), signed(bill.amount)),
    subjectNote(bill) || note(bill.business_no),
    split(note(when(bill.created_at)), note(`${t("balance")} ${money(bill.balance_after)}`)),
  ];
  const [first, ...others] = bill.subject?.order_ids ?? [];
  return first ? link("a.bill", others.length ? "orders" : `order/${first}`, content) : el("div.bill", content);
}

async function byTransfer() {
  if (!site.bank) return null;
  const { account_name, bank_name, account_no } = site.bank;
  const number = el("span", account_no);
  const { username } = await ask("me");
  return section(
    t("byTransfer"),
    facts([t("accountName"), account_name], [t("bankName"), bank_name], [t("bankAccount"), number]),
    copyButton(number, t("copyAccount")),
    el("p", t("transferHow", { username })),
    plainButton(t("customerService"), showContact),
  );
}

async function wallet() {
  const [own, bills] = await Promise.all([ask("wallet"), paged("wallet/bills", billRow, note(t("noBills")))]);
  return page(
    t("wallet"),
    el("div.banner", note(t("balance")), el("span.big", money(own.balance))),
    owing(own),
    own.online_balance > 0 && card(note(t("returnTopUpHow", { amount: money(own.online_balance) }))),
    buttons(link("a.button", "top-up", t("topUp")), link("a.button", "withdraw", t("withdraw"))),
    el("nav.card.links", link("a", "payouts", t("payouts")), link("a", "withdrawals", t("withdrawals"))),
    section(t("bills"), bills),
  );
}

async function topUp({ amount = "", next = "" }) {
  const { online, elsewhere } = await onlineMethods();
  const transfer = await byTransfer();
  if (!online.length) {
    const way = link("a.button", next || "wallet", t(next ? "goOn" : "wallet"));
    if (transfer) return page(t("topUp"), elsewhere && card(el("p", elsewhere)), transfer, way);
    return page(t("topUp"), empty(elsewhere || t("noOnline"), [!elsewhere && contact(), way]));
  }
  const fields = {
    amount: amountField({ value: amount }),
    method: { label: t("payWith"), options: online.map(({ method, name }) => [method, name]) },
  };
  const send = (values) => write("wallet/top-ups", values, { next: withQuery("cashier/{payment.id}", { start: 1, next }) });
  return page(t("topUp"), card(form(fields, t("topUp"), send)), transfer);
}

function returning({ online_balance }) {
  const fields = { amount: amountField({ max: online_balance, value: online_balance }) };
  const send = (values) => write("wallet/top-up-returns", values, { next: "wallet", done: t("topUpReturned") });
  return (
    online_balance > 0 &&
    section(
      t("returnTopUp"),
      el("p", t("returnTopUpHow", { amount: money(online_balance) })),
      form(fields, t("returnTopUp"), send),
    )
  );
}

const accountText = (row) => `${row.bank_name || label("account_type", row.account_type)} ${row.account_no}`;

/** Afterwards the number is masked, so this is the last chance to see a typo. */
function checkAccount(typed) {
  const digits = typed.account_no.replace(/\D/g, "").length;
  const odd = typed.account_type === "bank" && (digits < 16 || digits > 19) ? t("oddCard", { digits }) : "";
  return `${t("checkAccount")}\n${accountText(typed)}\n${typed.account_name}\n${odd}`;
}

async function withdraw() {
  const [own, saved] = await Promise.all([ask("wallet"), ask("wallet/saved-accounts")]);
  if (!(own.balance > 0)) return page(t("withdraw"), empty(t("nothingToWithdraw")));
  if (own.held_until) return page(t("withdraw"), owing(own), link("a.button", "wallet", t("wallet")));
  if (!(own.withdrawable > 0)) return page(t("withdraw"), owing(own), returning(own));
  const fields = {
    amount: amountField({ max: own.withdrawable, placeholder: t("available", { amount: money(own.withdrawable) }) }),
    saved_account_id: {
      label: t("savedAccount"),
      options: [...saved.map((row) => [row.id, `${accountText(row)} ${row.account_name}`]), ["", t("otherAccount")]],
    },
    account_type: { label: t("accountType"), options: labelled("account_type") },
    account_name: { label: t("accountName"), required: true },
    account_no: { label: t("accountNo"), required: true },
    bank_name: { label: t("bankName"), required: true },
    bank_code: { label: t("bankCode"), inputMode: "numeric" },
  };
  const node = form(fields, t("sendRequest"), async (values) =>
    (values.saved_account_id || (await confirmed(checkAccount(values)))) && write("wallet/withdrawals", values, { next: "withdrawals" }));
  const { saved_account_id, account_type, account_name, account_no, bank_name, bank_code } = node.elements;
  const offer = (inputs, shown) => inputs.forEach((input) => (input.disabled = input.parentNode.hidden = !shown));
  node.onchange = () => {
    offer([saved_account_id], saved.length);
    offer([account_type, account_name, account_no], !saved_account_id.value);
    offer([bank_name, bank_code], !saved_account_id.value && account_type.value === "bank");
  };
  node.onchange();
  return page(t("withdraw"), owing(own), card(node, note(t("withdrawHow"))), returning(own));
}

const withdrawalCard = (row) =>
  card(
    split(el("h2", money(row.amount)), tag(label("withdrawal_status", row.status))),
    note(`${when(row.created_at)} · ${accountText(row)}`),
    row.return_reason && el("p.warning", row.return_reason),
    row.status === "pending_review" &&
      sure("button", t("takeBack"), t("takeBackSure"), `wallet/withdrawals/${row.id}/cancel`),
  );

async function withdrawals() {
  const nothing = empty(t("noWithdrawals"), link("a.button", "withdraw", t("withdraw")));
  return page(t("withdrawals"), await paged("wallet/withdrawals", withdrawalCard, nothing));
}

forBuyers({ wallet, "top-up": afterConsent(topUp), withdraw, withdrawals });
