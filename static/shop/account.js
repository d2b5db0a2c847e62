// "My account", and the ways into it: phone, password and WeChat.
import { button, el, form, keepToken, signOutButton, t } from "../phone/shell.js";
import { footer } from "./about.js";
import { ask } from "./client.js";
import { pendingAgreements } from "./consent.js";
import { confirmed } from "./dialogs.js";
import { stageLinks } from "./orders.js";
import { card, empty, money, note, split, tag } from "./parts.js";
import { openRecalls, recallLinks } from "./recalls.js";
import { openOffers } from "./remedies.js";
import { forBuyers, go, link, notify, page, refresh } from "./router.js";
import { passwordRule, secret, staySignedOut } from "./signing_in.js";
import { smsForm } from "./sms.js";
import { askWeChat, signInWays } from "./wechat.js";

const masked = (phone) => `${phone.slice(0, 3)}****${phone.slice(-4)}`;

function nameOf({ name, username, verified_phone, has_password }) {
  if (name || verified_phone) return name || masked(verified_phone);
  return has_password ? username : t("wechatUser");
}

function waysIn(user, ways) {
  const state = (isSet, text) => (isSet ? note(text) : tag(t("notYet")));
  const isLinked = user.has_wechat || user.has_wechat_web;
  return el(
    "nav.card.links",
    ways.sms && link("a", "phone", t("mobile"), state(user.verified_phone, masked(user.verified_phone ?? ""))),
    (user.has_password || (ways.sms && user.verified_phone)) &&
      link("a", "password", t(user.has_password ? "changePassword" : "setPassword")),
    (isLinked || ways.wechat) && link("a", "linked-wechat", t("wechat"), state(isLinked, t("wechatIsLinked"))),
  );
}

async function me() {
  const [recalls, offers, ways, user, wallet, { unread_count }, unagreed] = await Promise.all([
    openRecalls(),
    openOffers(),
    signInWays(),
    ask("me"),
    ask("wallet"),
    ask("messages/unread-count"),
    pendingAgreements(),
  ]);
  const unread = unread_count > 0 && tag(t("unreadCount", { count: unread_count }));
  const signOut = signOutButton();
  signOut.addEventListener("click", staySignedOut);
  return page(
    t("me"),
    link(
      "a.banner",
      "wallet",
      el("h2", nameOf(user)),
      note(t("balance")),
      split(el("span.big", money(wallet.balance)), el("span", `${t("wallet")} ›`)),
    ),
    el(
      "nav.tabs",
      stageLinks().map(([address, text]) => link("a", address, text)),
    ),
    recallLinks(recalls),
    unagreed.length > 0 && link("a.warning", "consent", t("pleaseAgree")),
    ways.sms &&
      !user.verified_phone &&
      !user.has_password &&
      el("nav.card.links", link("a", "phone", t("findAccount"))),
    offers,
    el(
      "nav.card.links",
      link("a", "purchases", t("purchases")),
      link("a", "holdings", t("holdings")),
      link("a", "deliveries", t("deliveries")),
      link("a", "refunds", t("refunds")),
      link("a", "remedies", t("remedies")),
    ),
    el(
      "nav.card.links",
      link("a", "messages", t("messages"), unread),
      link("a", "coupons", t("coupons")),
      link("a", "addresses", t("addresses")),
      link("a", "profile", t("profile")),
    ),
    waysIn(user, ways),
    signOut,
    footer(),
  );
}

async function password() {
  const [user, ways] = await Promise.all([ask("me"), signInWays()]);
  const saving = (route) => async (values) => {
    keepToken((await ask(route, values)).token);
    await go("me");
    notify(t(user.has_password ? "passwordChanged" : "passwordSet"));
  };
  const more = { new_password: secret(t("newPassword"), "new-password") };
  if (ways.sms && user.verified_phone) {
    const node = smsForm(t("save"), saving("auth/sms-password"), { phone: user.verified_phone, more });
    node.elements.phone.readOnly = true;
    return page(t(user.has_password ? "changePassword" : "setPassword"), card(node, passwordRule()));
  }
  if (!user.has_password) return "me";
  const fields = { old_password: secret(t("oldPassword"), "current-password"), ...more };
  return page(t("changePassword"), card(form(fields, t("save"), saving("auth/password")), passwordRule()));
}

/** With `next`, a verified phone is what the buyer needs to go on there. */
async function phone({ next = "" }) {
  const [user, ways] = await Promise.all([ask("me"), signInWays()]);
  if (next && user.verified_phone) return next;
  if (!ways.sms) return page(t("verifyPhone"), empty(t("verifyElsewhere")));
  const verify = async (values) => {
    const session = await ask("me/sms-phone", values).catch(async (error) => {
      // A refusal does not use the code up.
      if (error.code !== "PHONE_TAKEN" || !(await confirmed(t("useOtherAccount")))) throw error;
      staySignedOut();
      return ask("auth/sms", values);
    });
    keepToken(session.token);
    await go(next || "me");
    const done = user.verified_phone ? "phoneChanged" : "phoneVerified";
    notify(t(session.user.id === user.id ? done : "knownAccount"));
  };
  const isChange = Boolean(user.verified_phone);
  const why = isChange
    ? t("changePhoneHow", { phone: masked(user.verified_phone) })
    : `${next && t("verifyFirst")} ${t("whyVerify")}`;
  const title = t(isChange ? "changePhone" : "verifyPhone");
  return page(title, card(el(isChange ? "p.warning" : "p", why), smsForm(next ? t("verifyAndGoOn") : title, verify)));
}

async function linkedWeChat() {
  const [user, ways] = await Promise.all([ask("me"), signInWays()]);
  const isLinked = user.has_wechat || user.has_wechat_web;
  const hasOtherWay = user.has_password || (ways.sms && user.verified_phone);
  const unlink = async () => {
    if (!(await confirmed(t("unlinkSure")))) return;
    keepToken((await ask("me/unlink-wechat", {})).token);
    staySignedOut();
    await refresh();
  };
  const linkThis = () => askWeChat({ purpose: "link", next: "me", otherwise: "me" });
  return page(
    t("wechat"),
    card(el("p", t(isLinked ? "linkedHow" : "unlinkedHow"))),
    ways.wechat && !user.has_wechat_web && button("button.primary", t("linkWeChat"), linkThis),
    isLinked && hasOtherWay && button("button", t("unlinkWeChat"), unlink),
  );
}

forBuyers({ me, password, phone, "linked-wechat": linkedWeChat });
