// Turning one's own two-step sign-in on or off.
import { api, button, el, form, keepToken, say, show, t } from "./shell.js";

const ADDRESS = "/api/field/v1/two-step";

async function open(home) {
  const { is_on: isOn, key, secret, link, qr } = await api(ADDRESS);
  const fields = {
    password: { label: t("password"), required: true, autocomplete: "current-password", type: "password" },
    code: { label: t("oneTimeCode"), required: true, autocomplete: "one-time-code", inputMode: "numeric" },
  };
  const submit = async (typed) => {
    keepToken((await api(ADDRESS, { ...typed, key })).token);
    await home();
    say(true, t(isOn ? "twoStepOff" : "twoStepOn"));
  };
  const offer = () => [
    el("p", t("twoStepHowTo")),
    Object.assign(el("img"), { src: qr, alt: t("twoStep") }),
    el("p", el("strong", secret)),
    el("p", Object.assign(el("a", t("openApp")), { href: link })),
  ];
  show(
    { title: t("twoStep"), back: home },
    el("section.card", isOn ? el("p", t("twoStepOn")) : offer()),
    form(fields, t(isOn ? "turnOff" : "turnOn"), submit),
  );
}

export const twoStepButton = (home) => button("button", t("twoStep"), () => open(home));
