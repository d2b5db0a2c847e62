// Uploads a form's pictures as they are chosen. A form that is sent meanwhile waits for them.

const MAX_BYTES = 10 * 1024 * 1024;
const TIMEOUT_MS = 120_000;
// Every form is below its list, as in /admin/catalog/product/7/change/.
const ADDRESS = `${location.pathname.split("/").slice(0, 4).join("/")}/picture/`;

let queue = Promise.resolve();
let running = 0;
/** @type {(() => void) | null} */
let sendLater = null;

document.addEventListener(
  "submit",
  (event) => {
    if (!running) return;
    event.preventDefault();
    event.stopPropagation();
    sendLater = () => /** @type {HTMLFormElement} */ (event.target).requestSubmit(event.submitter);
  },
  { capture: true },
);

/**
 * @param {HTMLElement} widget
 * @param {File} file
 * @returns {Promise<{ address?: string, message?: string }>}
 */
async function post(widget, file) {
  if (file.size > MAX_BYTES) return { message: widget.dataset.tooLarge };
  const body = new FormData();
  body.append("csrfmiddlewaretoken", widget.closest("form").csrfmiddlewaretoken.value);
  body.append("file", file);
  try {
    return await (await fetch(ADDRESS, { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) })).json();
  } catch {
    return { message: widget.dataset.failed };
  }
}

/** @param {HTMLElement} widget */
export function tell(widget, text, isProblem = false) {
  Object.assign(widget.querySelector("[role=status]"), { textContent: text, className: isProblem ? "fc-error" : "" });
}

/**
 * One after the other, so that they keep their order.
 *
 * @param {HTMLElement} widget
 * @param {File[]} files
 * @param {(address: string) => void} place
 */
export function upload(widget, files, place) {
  running += 1;
  tell(widget, widget.dataset.uploading);
  queue = queue.then(async () => {
    const problems = [];
    for (const file of files) {
      const { address, message } = await post(widget, file);
      if (address) place(address);
      else problems.push(`${file.name}: ${message}`);
    }
    tell(widget, problems.join("\n"), true);
    if (problems.length) {
      sendLater = null;
      widget.querySelector("[role=status]").scrollIntoView({ block: "center" });
    }
    running -= 1;
    if (!running) sendLater?.();
  });
}

/**
 * @param {HTMLElement} widget
 * @param {(address: string) => void} place
 */
export function offerFiles(widget, place) {
  /** @type {HTMLInputElement} */
  const input = widget.querySelector("[type=file]");
  widget.querySelector("[data-choose]").addEventListener("click", () => input.click());
  const take = (event) => {
    if (event.target !== input) return;
    // The theme's script would write the file's name into the nearest text box.
    event.stopPropagation();
    upload(widget, [...input.files], place);
    input.value = "";
  };
  widget.addEventListener("change", take, { capture: true });
}
