// Previews without leaving the page, so that the chosen file is still there to be imported.
const preview = document.getElementById("preview");
const form = preview.closest("form");
const PROBLEMS = "form.fc-page [role=alert]";

form.addEventListener("input", () => preview.replaceChildren());
form.addEventListener("submit", async (event) => {
  const button = event.submitter;
  if (button?.name !== "preview") return;
  event.preventDefault();
  const body = new FormData(form, button);
  button.disabled = true;
  document.querySelectorAll(PROBLEMS).forEach((problem) => problem.remove());
  try {
    const reply = await fetch(location.href, { method: "POST", body });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    preview.replaceChildren(...page.querySelectorAll(PROBLEMS), ...page.getElementById("preview").children);
  } catch {
    preview.textContent = preview.dataset.failed;
  }
  button.disabled = false;
});
