// Signing in through WeChat, with an SMS code or with a password, and registering.
import { button, el, form, isSignedIn, keepToken, Refusal, t } from "../phone/shell.js";
import { footer } from "./about.js";
import { ask, site, withQuery } from "./client.js";
import { agree } from "./consent.js";
import { confirmed } from "./dialogs.js";
import { card, note, richText } from "./parts.js";
import { forAnyone, go, notify, page, varied } from "./router.js";
import { smsForm } from "./sms.js";
import { askWeChat, onTheWayToWeChat, signInWays } from "./wechat.js";

const SIGNED_OUT = "shop:signedOut";

/** WeChat must not sign in again at once a buyer who has just chosen to leave. */
export const staySignedOut = () => localStorage.setItem(SIGNED_OUT, "yes");

// On this screen, so that a refused password does not bring the question again.
let hasAgreed = false;

export const secret = (label, autocomplete) => ({ label, autocomplete, required: true, type: "password" });
export const passwordRule = () => note(t("passwordRule"));

/** Before an account may be made. The texts open in the dialog, so that what was typed stays. */
async function agreesToTerms() {
  const texts = await Promise.all(site.agreements.map(({ id }) => ask(`agreements/${id}`)));
  const folded = texts.map(({ title, content }) => el("details", el("summary", title), richText(content)));
  return !texts.length || confirmed([el("p", t("consentFirst")), folded], t("agreeAndGoOn"));
}

const entering = (route, next) => async (values) => {
  const mayRegister = ["auth/register", "auth/sms"].includes(route);
  if (mayRegister && !hasAgreed && !(await agreesToTerms())) return;
  hasAgreed = mayRegister;
  const { token, user } = await ask(route, values);
  if (user.kind !== "buyer") throw new Refusal({ message: t("notABuyer") });
  keepToken(token);
  // If this is lost, they are asked again before their first order.
  if (hasAgreed) await agree().catch(() => {});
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
  hasAgreed = false;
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
    el("div.banner", el("h2", site.name), note(t("whySignIn"))),
    ways.wechat && button("button.primary", t("wechatSignIn"), throughWeChat),
    card(FORMS[shown](next, ways)),
    other("sms", "bySms"),
    other("password", shown === "register" ? "haveAccount" : "byPassword"),
    shown === "password" && [other("register", "newHere"), other("forgot", "forgotTitle")],
    footer(),
  );
}

forAnyone({ "sign-in": signIn });
