// Agreeing to the terms and the privacy policy.
import { authorization } from "../phone/http.js";
import { button, el, t } from "../phone/shell.js";
import { ask, reloadSite, site } from "./client.js";
import { recall, remember } from "./memory.js";
import { card, note } from "./parts.js";
import { forBuyers, link, page, refresh } from "./router.js";

const currentIds = () => site.agreements.map(({ id }) => id);
// With the token, since verifying a phone can lead into another account.
const agreedMark = () => `${currentIds()} ${authorization().Authorization?.slice(-8)}`;

export async function pendingAgreements() {
  if (!site.agreements.length || recall("agreed") === agreedMark()) return [];
  const { pending } = await ask("me/consents");
  if (!pending.length) remember("agreed", agreedMark());
  return pending;
}

export async function agree(agreement_ids = currentIds()) {
  if (agreement_ids.length) await ask("me/consents", { agreement_ids });
}

function consentPage(pending) {
  const accept = async () => {
    try {
      await agree(pending.map(({ id }) => id));
    } catch (error) {
      if (error.code !== "AGREEMENT_OUTDATED") throw error;
      await reloadSite().then(refresh);
      throw error;
    }
    await refresh();
  };
  const reading = ({ id, title, changes }) => link("a", `agreement/${id}`, el("div", title, note(changes)));
  return page(
    t("consentTitle"),
    card(el("p", t(pending.some(({ version }) => version > 1) ? "consentAgain" : "consentFirst"))),
    el("nav.card.links", pending.map(reading)),
    button("button.primary", t("agreeAndGoOn"), accept),
    link("a.button", "me", t("notNow")),
    note(t("withoutConsent")),
  );
}

/** For a screen that starts new business. Without consent a buyer can still get their goods and money out. */
export const afterConsent =
  (draw) =>
  async (...parts) => {
    const pending = await pendingAgreements();
    return pending.length ? consentPage(pending) : draw(...parts);
  };

forBuyers({ consent: afterConsent(() => "me") });
