// The scan field, fed by a scanner gun, the keyboard or the camera.
import { Refusal, act, say, send, show, t } from "./shell.js";

const FRAME_SIDE = 1280;
const FRAME_PAUSE_MS = 300;
const bar = document.getElementById("scan");
const [field, photo] = bar.querySelectorAll("input");
const video = bar.querySelector("video");
let onScan;

const normalize = (code) => code.normalize("NFKC").trim().toUpperCase();
// The handler is chosen when the scan's turn comes: the scan before it may change the screen.
const deliver = (code) => normalize(code) && act(() => onScan?.(normalize(code)));

/** A screen that takes scans. */
export function scanning({ prompt, scan, ...header }, ...children) {
  show(header, ...children);
  onScan = scan;
  bar.hidden = false;
  bar.querySelector("label").textContent = prompt;
  field.focus({ preventScroll: true });
}

document.addEventListener("screen", () => {
  bar.hidden = true;
  onScan = null;
  stopCamera();
});

// Only Enter ends a scan, however many bursts it arrives in.
bar.addEventListener("submit", (event) => {
  event.preventDefault();
  deliver(field.value);
  field.value = "";
});

function keepFocus(event) {
  if (!bar.hidden && !event.target.closest("main input, main label")) field.focus({ preventScroll: true });
}
document.addEventListener("click", keepFocus);
document.addEventListener("keydown", (event) => event.key.length === 1 && keepFocus(event));

field.inputMode = localStorage.getItem("keyboard") ?? "none";
document.getElementById("keyboard").onclick = () => {
  field.inputMode = field.inputMode === "none" ? "text" : "none";
  localStorage.setItem("keyboard", field.inputMode);
  field.blur();
};

async function decode(picture, width, height) {
  const scale = Math.min(1, FRAME_SIDE / Math.max(width, height));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return (await send(bar.dataset.decoder, { image: canvas.toDataURL("image/jpeg", 0.7).split(",")[1] })).codes;
}

function stopCamera() {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  Object.assign(video, { srcObject: null, hidden: true });
}

async function watch(stream) {
  Object.assign(video, { srcObject: stream, hidden: false });
  while (video.srcObject === stream) {
    await new Promise((wake) => setTimeout(wake, FRAME_PAUSE_MS));
    const codes = video.videoWidth ? await decode(video, video.videoWidth, video.videoHeight) : [];
    // With two labels in view there is no telling which is meant.
    if (codes.length === 1 && video.srcObject === stream) {
      stopCamera();
      deliver(codes[0]);
    }
  }
}

document.getElementById("camera").onclick = async () => {
  if (video.srcObject) return stopCamera();
  // Live video needs HTTPS. Without it, the phone's own camera takes a photo.
  if (!navigator.mediaDevices) return photo.click();
  try {
    await watch(await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: FRAME_SIDE } }));
  } catch (error) {
    stopCamera();
    say(false, error instanceof Refusal ? error.message : t("cameraFailed"));
  }
};

photo.onchange = async () => {
  try {
    const picture = await createImageBitmap(photo.files[0]);
    const codes = await decode(picture, picture.width, picture.height);
    if (codes.length === 1) deliver(codes[0]);
    else say(false, t("oneLabel"));
  } catch (error) {
    say(false, error instanceof Refusal ? error.message : t("cameraFailed"));
  }
  photo.value = "";
};
