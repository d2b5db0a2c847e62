// Signing in through WeChat, with an SMS code or with a password, and registering.
import { button, el, form, isSignedIn, keepToken, Refusal, t } from "../phone/shell.js";
import { ask, withQuery } from "./client.js";
import { card, note } from "./parts.js";
import { forAnyone, go, notify, page, varied } from "./router.js";
import { smsForm } from "./sms.js";
import { askWeChat, onTheWayToWeChat, signInWays } from "./wechat.js";

const SIGNED_OUT = "shop:signedOut";

/** WeChat must not sign in again at once a buyer who has just chosen to leave. */
export const staySignedOut = () => localStorage.setItem(SIGNED_OUT, "yes");

export const secret = (label, autocomplete) => ({ label, autocomplete, required: true, type: "password" });
export const passwordRule = () => note(t("passwordRule"));

const entering = (route, next) => async (values) => {
  const { token, user } = await ask(route, values);
  if (user.kind !== "buyer") throw new Refusal({ message: t("notABuyer") });
  keepToken(token);
  await go(next);
  if (values.new_password) notify(t("passwordChanged"));
};

function withPassword(next, ways, isNew) {
  const fields = {
    username: {
      label: t(ways.sms && !isNew ? "usernameOrPhone" : "username"),
      required: true,
      autocomplete: "username",
      autocapitalize: "none",
    },
    password: secret(t("password"), isNew ? "new-password" : "current-password"),
    ...(isNew && { name: { label: t("nickname"), autocomplete: "name" } }),
  };
  const submit = entering(isNew ? "auth/register" : "auth/login", next);
  return [
    form(fields, t(isNew ? "register" : "signIn"), submit),
    isNew ? passwordRule() : !ways.sms && note(t("forgot")),
  ];
}

const FORMS = {
  sms: (next) => [smsForm(t("signIn"), entering("auth/sms", next)), note(t("smsRegisters"))],
  password: (next, ways) => withPassword(next, ways, false),
  register: (next, ways) => withPassword(next, ways, true),
  forgot(next) {
    const more = { new_password: secret(t("newPassword"), "new-password") };
    return [smsForm(t("setPassword"), entering("auth/sms-password", next), { more }), passwordRule()];
  },
};
const TITLES = { sms: "signIn", password: "signIn", register: "register", forgot: "forgotTitle" };

async function signIn({ next = "me", way = "" }) {
  if (isSignedIn()) return next;
  const ways = await signInWays();
  // The demo's own accounts have passwords.
  const usual = ways.sms && !ways.sms_is_play ? "sms" : "password";
  /** @type {import("./wechat.js").Trip} */
  const trip = { purpose: "signIn", next, otherwise: withQuery("sign-in", { next, way: usual }) };
  if (ways.wechat && !way && !localStorage.getItem(SIGNED_OUT)) return onTheWayToWeChat(trip);

  const offered = ways.sms ? ["sms", "password", "register", "forgot"] : ["password", "register"];
  const shown = offered.includes(way) ? way : usual;
  const other = (name, words) =>
    name !== shown && offered.includes(name) && button("button", t(words), () => go(varied({ way: name })));
  const throughWeChat = () => {
    localStorage.removeItem(SIGNED_OUT);
    return askWeChat(trip);
  };
  return page(
    t(TITLES[shown]),
    el("div.banner", el("h2", document.title), note(t("whySignIn"))),
    ways.wechat && button("button.primary", t("wechatSignIn"), throughWeChat),
    card(FORMS[shown](next, ways)),
    other("sms", "bySms"),
    other("password", shown === "register" ? "haveAccount" : "byPassword"),
    shown === "password" && [other("register", "newHere"), other("forgot", "forgotTitle")],
  );
}

forAnyone({ "sign-in": signIn });
