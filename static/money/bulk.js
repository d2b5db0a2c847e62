// Keeps the count and the total in step with the ticked rows.
const all = /** @type {HTMLInputElement} */ (document.getElementById("all-rows"));
const boxes = [...all.form.querySelectorAll("input")].filter((box) => box.name === "row");

function showChosen() {
  const chosen = boxes.filter((box) => box.checked);
  all.checked = chosen.length === boxes.length;
  document.getElementById("chosen-count").textContent = String(chosen.length);
  const total = document.getElementById("chosen-total");
  if (!total) return;
  const fen = chosen.reduce((sum, box) => sum + BigInt(box.dataset.fen), 0n);
  const size = fen < 0n ? -fen : fen;
  const yuan = (size / 100n).toLocaleString("en");
  total.textContent = `${fen < 0n ? "-" : ""}${yuan}.${String(size % 100n).padStart(2, "0")}`;
}

all.form.addEventListener("change", (event) => {
  if (event.target === all) for (const box of boxes) box.checked = all.checked;
  showChosen();
});
// Going back restores the ticks without a change event.
addEventListener("pageshow", showChosen);
