import { manner, start } from "../phone/shell.js";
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

const message = document.getElementById("message");

addEventListener("hashchange", () => {
  message.hidden = true;
  open();
});
document.getElementById("service").onclick = showContact;
message.onclick = () => (message.hidden = true);

// The second half of a double tap must not land on the next screen's main button.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest(".primary, .bar button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

// Without the query, so that a link which is passed on carries no code of WeChat's.
const address = `${location.pathname}#/${backFromWeChat() || here()}`;
history.replaceState(history.state ?? { first: true }, "", address);

Object.assign(manner, { sounds: false, signedOut: () => open() });
start(() => open());
