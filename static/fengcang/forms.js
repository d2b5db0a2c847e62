// What every page of the admin and the portal needs of a script.

// Sent without a connection, a form would give way to the browser's error page.
document.addEventListener(
  "submit",
  (event) => {
    const notice = document.getElementById("offline");
    notice.hidden = navigator.onLine;
    if (navigator.onLine) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
addEventListener("online", () => {
  document.getElementById("offline").hidden = true;
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".fc-more[open]")) {
    if (!event.composedPath().includes(menu)) menu.removeAttribute("open");
  }
});

// Going back loads a form anew, with what was typed but with a new key. It would then act a second time.
const request = [...document.querySelectorAll("input")].filter(
  (input) => ["request_key", "seen_version"].includes(input.name) && input.form?.matches(".fc-form"),
);
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (arrival?.type === "back_forward") {
  for (const input of request) input.value = history.state?.[input.name] ?? input.value;
}
request[0]?.form.addEventListener("submit", () => {
  history.replaceState(Object.fromEntries(request.map((input) => [input.name, input.value])), "");
});

// A list's period is either a named one or two dates.
document.addEventListener("change", (event) => {
  const changed = /** @type {HTMLElement} */ (event.target);
  const others = changed.closest(".fc-filter-period")?.querySelectorAll(changed.matches("select") ? "input" : "select");
  for (const control of others ?? []) Object.assign(control, { value: "" });
});
