"""The operators on a warehouse's page."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.accounts.access_report import outside_period
from apps.accounts.models import ServiceScope
from apps.core import clock, display
from apps.core.admin.buttons import Button
from apps.core.commands import Command
from apps.core.types.ids import is_id
from apps.overseas.resources.models import OverseasWarehouse
from apps.overseas.resources.operators import commands
from apps.overseas.resources.operators.queries import duties_at, may_reset

# Their buttons are in the panel, and not at the top of the page.
IN_PANEL = (commands.create_operator, commands.assign_operator, commands.remove_operator, commands.issue_operator_link)


def _standing(duty: ServiceScope) -> str:
    person = duty.service
    if not (person.is_active and person.service_profile.mobile_enabled):
        return display.badge("disabled", _("Disabled"))
    if outside := outside_period(duty, clock.now()):
        return outside
    if not person.has_usable_password():
        return display.badge("pending", _("Has not chosen a password"))
    return display.badge("effective", _("Valid now"))


def operators_panel(page: Any, request: HttpRequest, warehouse: OverseasWarehouse) -> dict[str, Any] | None:
    actor: Any = request.user
    if not commands.create_operator.permits(actor):
        return None

    def button(command: Command[..., Any], label: Any = "", **initial: Any) -> Button:
        url = display.admin_url(page, "command", warehouse.pk, command.code)
        return Button(label or command.label, f"{url}?{urlencode(initial)}".rstrip("?"), command.danger)

    def buttons_of(duty: ServiceScope) -> list[Button]:
        person = duty.service
        offered = []
        if person.is_active:
            offered.append(button(commands.assign_operator, _("Change the duty"), operator_id=person.pk))
        if may_reset(actor, person):
            offered.append(button(commands.issue_operator_link, operator_id=person.pk))
        return [*offered, button(commands.remove_operator, operator_id=person.pk)]

    duties = duties_at(warehouse).select_related("service__service_profile").order_by("service__username")
    return {
        "buttons": [button(commands.create_operator), button(commands.assign_operator)],
        "rows": [(duty, _standing(duty), buttons_of(duty)) for duty in duties],
    }


def chosen_operator(request: HttpRequest, warehouse: OverseasWarehouse) -> dict[str, Any]:
    """What a dialog starts from when it was opened on an operator's row."""
    wanted = request.GET.get("operator_id", "")[:18]
    duty = duties_at(warehouse).filter(service=int(wanted)).first() if is_id(wanted) else None
    if duty is None:
        return {}
    return {"operator_id": duty.service_id, "username": duty.service.username, "duty_code": duty.duty_code}
