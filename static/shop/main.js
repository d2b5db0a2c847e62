import { el, manner, start } from "../phone/shell.js";
import { showContact } from "./about.js";
import "./account.js";
import "./cart.js";
import "./cashier.js";
import "./checkout.js";
import "./coupons.js";
import "./deliveries.js";
import "./farm.js";
import "./holdings.js";
import "./home.js";
import "./messages.js";
import "./orders.js";
import "./paying.js";
import "./privacy.js";
import "./product.js";
import "./purchases.js";
import "./refunds.js";
import { here, open } from "./router.js";
import "./search.js";
import "./sharing.js";
import "./wallet.js";
import { backFromWeChat } from "./wechat.js";

const DOUBLE_TAP_MS = 450;
const message = document.getElementById("message");

addEventListener("hashchange", () => {
  message.hidden = true;
  open();
});
document.getElementById("service").onclick = showContact;
message.onclick = () => (message.hidden = true);

// The second half of a double tap must not land on whatever the next screen puts under the finger.
addEventListener(
  "click",
  ({ target, detail, clientX, clientY }) => {
    if (!detail || !target.closest(".primary, .bar button")) return;
    const shield = el("div.shield");
    Object.assign(shield.style, { left: `${clientX}px`, top: `${clientY}px` });
    document.body.append(shield);
    shield.animate([], DOUBLE_TAP_MS).finished.finally(() => shield.remove());
  },
  true,
);

// Without the query, so that a link which is passed on carries no code of WeChat's.
const address = `${location.pathname}#/${backFromWeChat() || here()}`;
history.replaceState(history.state ?? { first: true }, "", address);

Object.assign(manner, { sounds: false, signedOut: () => open() });
start(() => open());
