import { button, el, t } from "../phone/shell.js";
import { ask } from "./client.js";
import { card, empty, note, paged, split, tag, when } from "./parts.js";
import { forBuyers, link, page, refresh } from "./router.js";

// Where a message leads, by the type of what it is about.
const ABOUT = {
  "orders.grouporder": "pay/order/{id}",
  "orders.order": "order/{id}",
  "orders.aftersale": "refund/{id}",
  "orders.usercoupon": "coupons",
  "purchases.purchase": "purchase/{id}",
  "purchases.pickup": "pickup/{id}",
  "activities.batch": "holdings",
  "settlement.ledgerrow": "payouts",
  "fulfillment.fulfillment": "delivery/{id}",
  "land.landorder": "right/land/{id}",
  "adoption.adoptionorder": "right/adoption/{id}",
  "incidents.remedy": "remedy/{id}",
  "wallets.withdrawal": "withdrawals",
};

async function messages() {
  let newest = 0;
  const draw = (message) => {
    newest = Math.max(newest, message.id);
    const about = ABOUT[message.business_type]?.replace("{id}", message.business_id);
    const content = [
      split(el("h3", message.title), !message.read_at && tag(t("unread"))),
      el("p", message.body),
      split(note(when(message.sent_at)), about && note(t("seeIt"))),
    ];
    const node = about ? link("a.card", about, content) : card(content);
    return Object.assign(node, {
      onclick: () => void (message.read_at || ask(`messages/${message.id}/read`, {}).catch(() => {})),
    });
  };
  const nothing = empty(t("noMessages"));
  const [list, { unread_count }] = await Promise.all([paged("messages", draw, nothing), ask("messages/unread-count")]);
  const readAll = () => ask("messages/read-all", { up_to_id: newest }).then(refresh);
  return page(t("messages"), unread_count > 0 && button("button", t("readAll"), readAll), list);
}

forBuyers({ messages });
