// Shows only the inputs that apply: those of the account's type, the kinds of object that work for the chosen
// domains or duty, and the picker of the chosen kind. What is hidden is not sent.
document.addEventListener("DOMContentLoaded", () => {
  const form = document.querySelector("form.fc-form");
  const all = (selector) => /** @type {any[]} */ ([...form.querySelectorAll(selector)]);
  const named = (name) => all(`[name=${name}]`);
  const [accountType] = named("kind");
  const [kind] = named("scope_type");

  function show(input, shown, box = input.closest(".fc-field")) {
    input.disabled = !shown;
    box.style.display = shown ? "" : "none";
  }

  function showAll(name, shown) {
    for (const input of named(name)) show(input, shown);
  }

  function keepOptions(select, fits) {
    for (const option of select.options) option.hidden = option.disabled = !!option.value && !fits(option.value);
    if (select.selectedOptions[0]?.disabled) select.value = "";
  }

  function followAccountType() {
    const type = accountType.value;
    const roles = JSON.parse(accountType.dataset.roles)[type] ?? [];
    showAll("roles", roles.length > 0);
    for (const role of named("roles")) show(role, roles.includes(Number(role.value)), role.closest("div"));
    showAll("merchant", type !== "platform");
    showAll("domains", type === "platform");
    showAll("duty_code", type === "service");
    const forMerchant = type !== "platform" && !!named("merchant")[0].value;
    const theirs = accountType.dataset.merchantDuties.split(" ");
    for (const duty of named("duty_code")) keepOptions(duty, (code) => !forMerchant || theirs.includes(code));
    return forMerchant;
  }

  function update() {
    const forMerchant = accountType && followAccountType();
    if (!kind) return;
    const working = JSON.parse(kind.dataset.kinds);
    const chosen = all("[name=domain], [name=domains]:checked, [name=duty_code]")
      .filter((input) => input.value && !input.disabled)
      .map((input) => working[input.value]);
    if (accountType) showAll("valid_to", chosen.length > 0);
    show(kind, chosen.length > 0 && !forMerchant);
    keepOptions(kind, (name) => chosen.every((kinds) => kinds.includes(name)));
    for (const picker of all("select[name^=on_]")) show(picker, !kind.disabled && picker.name === `on_${kind.value}`);
  }

  form.addEventListener("change", update);
  // The pickers announce a change only to jQuery.
  globalThis.django?.jQuery?.(form).on("select2:select select2:clear", update);
  update();
});
