// A form that proves a mobile number with an SMS code.
import { button, el, form, t } from "../phone/shell.js";
import { ask } from "./client.js";
import { whileShown } from "./router.js";

/** `submit` gets the `phone`, the `code` and the values of `more` fields. */
export function smsForm(label, submit, { phone = "", more = {} } = {}) {
  const fields = {
    phone: { label: t("mobile"), required: true, type: "tel", autocomplete: "tel", value: phone },
    code: { label: t("smsCode"), required: true, inputMode: "numeric", autocomplete: "one-time-code" },
    ...more,
  };
  const node = form(fields, label, submit);
  const { phone: number, code } = node.elements;
  const sent = Object.assign(el("p.sent"), { role: "status", hidden: true });
  let waitUntil = 0;
  let sentTo = "";

  const showWait = () => {
    const seconds = number.value === sentTo ? Math.ceil((waitUntil - Date.now()) / 1000) : 0;
    getCode.disabled = seconds > 0;
    getCode.textContent = seconds > 0 ? t("resendIn", { seconds }) : t("getCode");
  };
  const wait = (to, seconds) => {
    [sentTo, waitUntil] = [to, Date.now() + seconds * 1000];
    showWait();
  };
  const send = async () => {
    if (!number.reportValidity()) return;
    const to = number.value;
    sent.hidden = true;
    const answer = await ask("auth/sms-codes", { phone: to }).catch((error) => {
      if (error.details?.retry_after <= 60) wait(to, error.details.retry_after);
      throw error;
    });
    wait(to, answer.retry_after);
    const facts = { phone: to, code: answer.play_code, minutes: answer.expires_in / 60 };
    Object.assign(sent, { hidden: false, textContent: t(answer.play_code ? "playCode" : "codeSent", facts) });
    code.focus();
  };
  const getCode = button("button", t("getCode"), send);

  const codeLabel = code.parentNode;
  const row = el("div.with-button");
  codeLabel.replaceWith(row, sent);
  row.append(codeLabel, getCode);
  whileShown(node, 500, showWait);
  return node;
}
