// A draft's photos and videos.
import { plainButton } from "./dom.js";
import { save } from "./draft_store.js";
import { act, button, el, newKey, Refusal, t } from "./shell.js";

const MAX_FILES = 9;
const MAX_VIDEO_BYTES = 30 * 1024 * 1024;
const LONGEST_SIDE = 2400;

/**
 * Smaller, so that it gets through a weak signal. What cannot be sent is refused now, while it can be taken again.
 *
 * @param {File} file
 * @returns {Promise<Blob>}
 */
async function prepared(file) {
  const refuse = (word) => Promise.reject(new Refusal({ message: t(word, { name: file.name }) }));
  if (file.type.startsWith("video/")) return file.size > MAX_VIDEO_BYTES ? refuse("draftLongVideo") : file;
  const picture = await createImageBitmap(file).catch(() => refuse("draftUnreadable"));
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const canvas = Object.assign(el("canvas"), { width: picture.width * scale, height: picture.height * scale });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.9));
}

export function preview({ blob, name }) {
  if (blob.type.startsWith("video/")) return el("span", `▶ ${name}`);
  const image = Object.assign(el("img"), { src: URL.createObjectURL(blob), alt: name });
  image.onload = () => URL.revokeObjectURL(image.src);
  return image;
}

/** @param {import("./draft_store.js").Draft} draft */
export function filePicker(draft) {
  const shelf = el("div.photos");
  const change = async (files) => {
    draft.files = files;
    await save(draft);
    draw();
  };
  const without = (file) => draft.files.filter((other) => other !== file);
  const remover = (file) => button("button", t("draftRemove"), () => change(without(file)));
  const draw = () => shelf.replaceChildren(...draft.files.map((file) => el("figure", preview(file), remover(file))));
  const input = Object.assign(el("input"), { type: "file", accept: "image/*,video/*", multiple: true, hidden: true });
  input.onchange = () => {
    const chosen = [...input.files];
    input.value = "";
    act(async () => {
      for (const file of chosen) {
        if (draft.files.length >= MAX_FILES) throw new Refusal({ message: t("draftFull", { limit: MAX_FILES }) });
        await change([...draft.files, { blob: await prepared(file), name: file.name, key: newKey() }]);
      }
    });
  };
  draw();
  return [shelf, input, plainButton(t("draftAddFile"), () => input.click())];
}
