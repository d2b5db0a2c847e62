// Who may take a new task depends on its zone, duty and animal, so the search for a worker sends those along.
document.addEventListener("DOMContentLoaded", () => {
  const $ = globalThis.django.jQuery;
  const deciding = $("form.fc-form").find("[name=zone], [name=duty_code], [name=animal_asset]");
  $.ajaxPrefilter((request) => {
    if (request.url.includes("choices=assignee")) request.url += `&${deciding.serialize()}`;
  });
  deciding.on("change", () => $("[name=assignee]").val("").trigger("change"));
});
