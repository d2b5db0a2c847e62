// One picture of a form.
import { offerFiles } from "./uploading.js";

for (const widget of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".fc-picture-input"))) {
  const [stored, preview] = [widget.querySelector("input"), widget.querySelector("img")];
  /** @type {HTMLElement} */
  const remove = widget.querySelector("[data-remove]");
  const place = (address) => {
    stored.value = address;
    preview.hidden = remove.hidden = !address;
    if (address) preview.src = `${address}?w=400`;
  };
  offerFiles(widget, place);
  remove.onclick = () => place("");
}
