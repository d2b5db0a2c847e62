// Selecting all, and no output without a selection.
const desk = document.getElementById("desk");
const all = document.getElementById("all");
const boxes = [...desk.querySelectorAll("[name=ids]:enabled")];

function update(event) {
  if (event?.target === all) for (const box of boxes) box.checked = all.checked;
  const chosen = boxes.filter((box) => box.checked).length;
  Object.assign(all, { checked: chosen > 0 && chosen === boxes.length, indeterminate: chosen > 0 && chosen < boxes.length });
  for (const button of desk.querySelectorAll("button")) button.disabled = !chosen;
}

desk.addEventListener("change", update);
addEventListener("pageshow", update);
