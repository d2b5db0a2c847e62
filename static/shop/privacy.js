// A buyer's profile and data, and closing the account.
import { button, el, forgetToken, form, t } from "../phone/shell.js";
import { copyButton } from "./about.js";
import { ask } from "./client.js";
import { confirmed, inform } from "./dialogs.js";
import { card, day, note, section } from "./parts.js";
import { forBuyers, go, link, notify, page, refresh } from "./router.js";
import { secret, staySignedOut } from "./signing_in.js";

const SETTLED_AT = {
  balance: "wallet",
  owed: "wallet",
  withdrawals: "withdrawals",
  refunds: "refunds",
  orders: "orders",
  recalls: "orders",
  deliveries: "deliveries",
  holdings: "holdings",
  remedies: "remedies",
};

async function profile() {
  const [user, { given }] = await Promise.all([ask("me"), ask("me/consents")]);
  const fields = {
    name: { label: t("nickname"), maxLength: 50, value: user.name, autocomplete: "name" },
    email: { label: t("email"), type: "email", maxLength: 254, value: user.email, autocomplete: "email" },
  };
  const save = async ({ name = "", email = "" }) => {
    const saved = await ask("me", { name, ...(email !== user.email && { email }) }, "PATCH");
    await go("me");
    notify(t(saved.email && saved.email !== saved.confirmed_email && email !== user.email ? "confirmEmail" : "saved"));
  };
  const consent = ({ agreement: { id, title, version }, agreed_at }) =>
    link("a", `agreement/${id}`, title, note(t("agreedOn", { version, day: day(agreed_at) })));
  return page(
    t("profile"),
    card(user.has_password && note(t("yourUsername", user)), form(fields, t("save"), save)),
    el("nav.card.links", given.map(consent)),
    el("nav.card.links", link("a", "my-data", t("myData")), link("a", "close-account", t("closeAccount"))),
  );
}

function myData() {
  const fetchIt = async () => {
    const { url, expires_in } = await ask("me/data");
    if (!/MicroMessenger/i.test(navigator.userAgent)) return location.assign(url);
    const address = note(url);
    await inform(
      el("p", t("dataInBrowser", { minutes: expires_in / 60 })),
      address,
      copyButton(address, t("copyLink")),
    );
  };
  return page(t("myData"), card(el("p", t("myDataHolds"))), button("button.primary", t("downloadData"), fetchIt));
}

async function closeAccount() {
  const [user, { obstacles }] = await Promise.all([ask("me"), ask("me/closing")]);
  const meaning = section(t("closingMeans"), el("p", t("closingErases")), el("p", t("closingKeeps")));
  if (obstacles.length) {
    const obstacle = ({ code, message }) =>
      SETTLED_AT[code] ? link("a.warning", SETTLED_AT[code], `${message} ›`) : el("p.warning", message);
    return page(t("closeAccount"), section(t("closingWaits"), obstacles.map(obstacle)), meaning);
  }
  const close = async (values) => {
    if (!(await confirmed(t("closeSure"), t("closeAccount")))) return;
    await ask("me/closing", values).catch(async (error) => {
      if (error.code === "ACCOUNT_IN_USE") await refresh();
      if (!error.status) error.message = t("closingUnheard");
      if (error.status === 401) error.message = t("closedOrExpired");
      throw error;
    });
    staySignedOut();
    history.replaceState(history.state, "", "#/");
    forgetToken();
    notify(t("accountClosed"));
  };
  const fields = user.has_password ? { password: secret(t("password"), "current-password") } : {};
  return page(
    t("closeAccount"),
    meaning,
    link("a.button", "my-data", t("downloadFirst")),
    card(form(fields, t("closeAccount"), close)),
  );
}

forBuyers({ profile, "my-data": myData, "close-account": closeAccount });
