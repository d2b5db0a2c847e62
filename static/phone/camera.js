// Reading a label with the phone's camera. The server decodes the frames.
import { byId, ROOT, t } from "./dom.js";
import { Refusal, send } from "./http.js";
import { say } from "./message.js";

const FRAME_SIDE = 1280;
const FRAME_PAUSE_MS = 300;

const photo = byId("photo");
const video = byId("scan").querySelector("video");

/** @returns {Promise<string[]>} */
async function decode(picture, width, height) {
  const scale = Math.min(1, FRAME_SIDE / Math.max(width, height));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  const image = canvas.toDataURL("image/jpeg", 0.7).split(",")[1];
  return (await send(`${ROOT}barcodes`, { image })).codes;
}

function stop() {
  for (const track of video.srcObject?.getTracks() ?? []) track.stop();
  Object.assign(video, { srcObject: null, hidden: true });
}

function fail(error) {
  stop();
  say(false, error instanceof Refusal ? error.message : t("cameraFailed"));
}

/** @param {(code: string) => void} found */
export function offerCamera(found) {
  async function watch(stream) {
    Object.assign(video, { srcObject: stream, hidden: false });
    while (video.srcObject === stream) {
      await new Promise((wake) => setTimeout(wake, FRAME_PAUSE_MS));
      const codes = video.videoWidth ? await decode(video, video.videoWidth, video.videoHeight) : [];
      // With two labels in view there is no telling which is meant.
      if (codes.length === 1 && video.srcObject === stream) {
        stop();
        found(codes[0]);
      }
    }
  }

  async function readPhoto(file) {
    const picture = await createImageBitmap(file);
    const codes = await decode(picture, picture.width, picture.height);
    if (codes.length === 1) found(codes[0]);
    else say(false, t("oneLabel"));
  }

  byId("camera").onclick = () => {
    if (video.srcObject) return stop();
    // Live video needs HTTPS. Without it, the phone's own camera takes a photo.
    if (!navigator.mediaDevices) return photo.click();
    navigator.mediaDevices
      .getUserMedia({ video: { facingMode: "environment", width: FRAME_SIDE } })
      .then(watch)
      .catch(fail);
  };
  photo.onchange = () => {
    readPhoto(photo.files[0]).catch(fail);
    photo.value = "";
  };
  document.addEventListener("screen", stop);
}
