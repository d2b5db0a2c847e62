// Asks the server what the dialog would do with what has been typed so far.
const PAUSE_MS = 200;
const shown = document.getElementById("figures");
const form = shown.closest("form");
let timer;
let latest = 0;

async function ask(turn) {
  const body = new FormData(form);
  body.delete("request_key"); // Without it no command runs.
  const reply = await fetch(`${location.pathname}?figures`, { method: "POST", body }).catch(() => null);
  const sentence = reply?.ok && !reply.redirected ? (await reply.json()).figures : "";
  if (turn !== latest) return;
  shown.textContent = sentence;
  shown.hidden = !sentence;
  shown.style.opacity = "";
}

function changed(event) {
  if (event.target instanceof HTMLTextAreaElement) return;
  shown.style.opacity = "0.4";
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE_MS, ++latest);
}

form.addEventListener("input", changed);
// A search box announces its choice only through jQuery.
globalThis.django?.jQuery(form).on("select2:select", changed);
