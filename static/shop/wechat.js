// Inside WeChat's browser: its web sign-in, and its payment sheet.
import { button, keepToken, newKey, Refusal, t } from "../phone/shell.js";
import { ask, withQuery } from "./client.js";
import { empty } from "./parts.js";
import { forAnyone, link, loadingPage, notify, page, SHOP_NAME } from "./router.js";

const TRIP = "shop:trip";
const PAYER = "shop:payer";
const BRIDGE_PATIENCE_MS = 10_000;
const ROUTES = { signIn: "auth/wechat-web", link: "me/wechat-web", payer: "me/wechat-payer" };

let ways;

/** The ways to sign in. `wechat` is the address of WeChat's, if it works in this browser. */
export async function signInWays() {
  ways ??= await ask("auth/ways");
  const inWeChat = /MicroMessenger/i.test(navigator.userAgent) && !/wxwork/i.test(navigator.userAgent);
  return { ...ways, wechat: inWeChat && ways.wechat_web_url };
}

/** Names whoever holds the phone. It is asked for again on each visit, since they can switch WeChat accounts. */
export const payer = () => sessionStorage.getItem(PAYER) ?? "";
export const forgetPayer = () => sessionStorage.removeItem(PAYER);

/**
 * @typedef {object} Trip
 * @property {keyof typeof ROUTES} purpose
 * @property {string} next Where to go on afterwards.
 * @property {string} otherwise Where to go on if it fails. That screen must not start it again by itself.
 * @property {string} [scope]
 */

/** @param {Trip} trip */
export async function askWeChat(trip) {
  const state = newKey().replace(/-/g, "x");
  localStorage.setItem(TRIP, JSON.stringify({ ...trip, state }));
  const query = {
    redirect_uri: location.origin + location.pathname,
    response_type: "code",
    scope: trip.scope ?? "snsapi_base",
    state,
  };
  location.replace(`${withQuery((await signInWays()).wechat, query)}#wechat_redirect`);
}

let arrival;

/** The address to open after WeChat has sent the buyer back. A code from a link that someone passed on is ignored. */
export function backFromWeChat() {
  const query = new URLSearchParams(location.search);
  const trip = JSON.parse(localStorage.getItem(TRIP));
  if (!trip || query.get("state") !== trip.state) return "";
  localStorage.removeItem(TRIP);
  arrival = { trip, code: query.get("code") };
  return withQuery("wechat", { next: trip.otherwise });
}

async function finish({ trip, code }) {
  if (!code) throw new Refusal({ message: t("wechatDeclined") });
  const answer = await ask(ROUTES[trip.purpose], { code });
  if (answer.token) keepToken(answer.token);
  if (answer.payer) sessionStorage.setItem(PAYER, answer.payer);
  if (trip.purpose === "link") notify(t("wechatLinked"));
  return trip.next;
}

function stopped(trip, error) {
  const needsConsent = error.code === "WECHAT_CONSENT_NEEDED";
  const again = () => askWeChat(needsConsent ? { ...trip, scope: "snsapi_userinfo" } : trip);
  return page(
    SHOP_NAME,
    empty(error.message, [
      error.code !== "WECHAT_TAKEN" && button("button.primary", t(needsConsent ? "wechatSignIn" : "retry"), again),
      link("a.button", trip.otherwise, t(trip.purpose === "signIn" ? "otherSignIn" : "goOn")),
    ]),
  );
}

function wechat({ next = "" }) {
  if (!arrival) return next;
  const { trip } = arrival;
  arrival.outcome ??= finish(arrival).catch((error) => stopped(trip, error)); // A code works once.
  return arrival.outcome;
}

/** A screen that leaves for WeChat at once. */
export async function onTheWayToWeChat(trip) {
  await askWeChat(trip);
  return loadingPage();
}

/** Opens WeChat's payment sheet. Gives "ok", "cancel" or "fail", of which only the server can confirm the first. */
export function openSheet(call) {
  return new Promise((resolve) => {
    const bridge = () => /** @type {any} */ (window).WeixinJSBridge;
    const giveUp = setTimeout(() => {
      document.removeEventListener("WeixinJSBridgeReady", open);
      resolve("fail");
    }, BRIDGE_PATIENCE_MS);
    function open() {
      clearTimeout(giveUp);
      bridge().invoke("getBrandWCPayRequest", call, ({ err_msg }) => resolve(err_msg.split(":")[1]));
    }
    if (bridge()) open();
    else document.addEventListener("WeixinJSBridgeReady", open, { once: true });
  });
}

forAnyone({ wechat });
