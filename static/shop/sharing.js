// A link to pass on, and a poster with its QR code. The poster is drawn here, since only the phone has Chinese fonts.
import { el, plainButton, t } from "../phone/shell.js";
import { copyButton } from "./about.js";
import { ask, site } from "./client.js";
import { buttons, card, money, note, sized } from "./parts.js";
import { forAnyone, link, page } from "./router.js";

const [WIDTH, HEIGHT, MARGIN] = [750, 1240, 44];
const CODE = 240;
const FONT = "system-ui, sans-serif";

export const shareLink = (kind, key) => link("a.share", `share/${kind}/${key}`, t("share"));

/** @returns {Promise<HTMLImageElement | null>} */
const loaded = (src) =>
  new Promise((resolve) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: () => resolve(null), src });
  });

// A canvas that holds another site's picture cannot be saved.
const own = (address, width) => (address.startsWith("/") ? loaded(sized(address, width)) : null);

/** @param {CanvasRenderingContext2D} pen */
function paragraph(pen, text, [left, top], { size, weight = 400, colour, width = WIDTH - 2 * MARGIN, most = 2 }) {
  Object.assign(pen, { font: `${weight} ${size}px ${FONT}`, fillStyle: colour, textBaseline: "top" });
  const lines = [""];
  for (const piece of text.match(/[\w.:-]{1,16}|[\s\S]/gu) ?? []) {
    if (pen.measureText(lines[lines.length - 1] + piece).width > width - size) lines.push("");
    lines[lines.length - 1] += piece;
  }
  const shown = lines.slice(0, most);
  if (lines.length > most) shown[most - 1] += "…";
  for (const [n, line] of shown.entries()) pen.fillText(line.trim(), left, top + n * size * 1.4);
  return top + shown.length * size * 1.4;
}

/** @param {CanvasRenderingContext2D} pen */
function square(pen, image, left, top, side) {
  const part = Math.min(image.width, image.height);
  pen.drawImage(image, (image.width - part) / 2, (image.height - part) / 2, part, part, left, top, side, side);
}

async function poster(shared) {
  const [cover, logo, code] = await Promise.all([own(shared.image, 800), own(site.logo, 160), loaded(shared.qr_image)]);
  const canvas = Object.assign(el("canvas"), { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext("2d");
  const brand = getComputedStyle(document.documentElement).getPropertyValue("--brand").trim();
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.fillStyle = brand;
  pen.fillRect(0, 0, WIDTH, WIDTH);
  if (cover) square(pen, cover, 0, 0, WIDTH);
  else paragraph(pen, shared.title, [MARGIN, 260], { size: 64, weight: 700, colour: "#fff", most: 3 });
  const below = paragraph(pen, shared.title, [MARGIN, WIDTH + 36], { size: 38, weight: 700, colour: "#17211b" });
  paragraph(pen, shared.text, [MARGIN, below + 6], { size: 26, colour: "#626d66" });

  const [foot, width] = [HEIGHT - CODE - 16, WIDTH - CODE - 2 * MARGIN];
  if (shared.price) {
    paragraph(pen, money(shared.price), [MARGIN, foot + 22], {
      size: 60,
      weight: 700,
      colour: "#c2371b",
      width,
      most: 1,
    });
  }
  const indent = logo ? 72 : 0;
  if (logo) square(pen, logo, MARGIN, foot + 108, 56);
  const name = { size: 30, weight: 600, colour: brand, width: width - indent, most: 1 };
  paragraph(pen, site.name, [MARGIN + indent, foot + 120], name);
  paragraph(pen, t("holdToOpen"), [MARGIN, foot + 184], { size: 24, colour: "#626d66", width, most: 1 });
  pen.drawImage(code, WIDTH - CODE - 20, foot, CODE, CODE);
  // WeChat saves a picture that is held, unless its address is a blob's.
  return canvas.toDataURL("image/jpeg", 0.92);
}

async function share(kind, key) {
  const shared = await ask(`share/${kind}/${key}`);
  const src = await poster(shared);
  const address = note(shared.url);
  const inWeChat = /MicroMessenger/i.test(navigator.userAgent);
  const send = () => navigator.share({ title: shared.title, text: shared.text, url: shared.url }).catch(() => {});
  return page(
    t("share"),
    Object.assign(el("img.poster"), { src, alt: t("poster"), width: WIDTH, height: HEIGHT }),
    card(
      el("p", t("holdPoster")),
      kind === "diary" && note(t("diaryIsPublic")),
      address,
      buttons(
        copyButton(address, t("copyLink")),
        !inWeChat && Object.assign(el("a.button", t("savePoster")), { href: src, download: `${t("poster")}.jpg` }),
        navigator.share && plainButton(t("sendCard"), send),
      ),
    ),
  );
}

forAnyone({ share });
