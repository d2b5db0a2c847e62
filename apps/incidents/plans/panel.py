"""An incident's plans, with their remedies, steps and buttons, for `incidents/plans_panel.html`."""

from collections.abc import Iterable
from typing import Any

from django.db import models
from django.http import HttpRequest

from apps.core import display
from apps.core.admin import buttons
from apps.incidents.models import Incident
from apps.incidents.models.plans import PlanVersion, Remedy
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.panels import IncidentPanel
from apps.incidents.plans import wording
from apps.incidents.plans.equivalence import CHECKS
from apps.incidents.plans.progress import unserved

ROWS_SHOWN = 50


def _row(request: HttpRequest, row: Any, **more: Any) -> dict[str, Any]:
    page = display.admin_for(request, type(row))
    return {
        "row": row,
        "link": display.link_to(request, row),
        "status": display.badge(row.status, row.get_status_display()),
        "buttons": buttons.offered(page, request, row, come_back=True) if page else [],
        **more,
    }


def _step(request: HttpRequest, step: ExecutionStep) -> dict[str, Any]:
    result: models.Model | None = step.result
    name = display.link(request, ExecutionStep, step.pk, step.get_action_display())
    return _row(request, step, name=name, result=result and display.link_to(request, result))


def _remedy(request: HttpRequest, remedy: Remedy) -> dict[str, Any]:
    return _row(
        request,
        remedy,
        name=display.link(request, Remedy, remedy.pk, remedy.get_kind_display()),
        offer=wording.describe(remedy),
        checks=[CHECKS[code] for code in remedy.equivalence_snapshot.get("passed", ())],
        steps=[_step(request, step) for step in remedy.steps.all()],
    )


def plan_cards(request: HttpRequest, plans: Iterable[PlanVersion]) -> list[dict[str, Any]]:
    cards = []
    for plan in plans:
        remedies = plan.remedies.select_related("impact", "user", "output_batch").prefetch_related("steps")
        shown = [_remedy(request, remedy) for remedy in remedies.order_by("pk")[:ROWS_SHOWN]]
        page = display.admin_for(request, Remedy)
        more = page and remedies.count() > ROWS_SHOWN and f"{display.admin_url(page, 'changelist')}?plan={plan.pk}"
        replaces = Remedy.objects.filter(replaced_by=plan).select_related("impact")
        cards.append(_row(request, plan, remedies=shown, more_url=more, replaces=replaces))
    return cards


class PlansPanel(IncidentPanel):
    template = "incidents/plans_panel.html"

    def context(self, request: HttpRequest, incident: Incident) -> dict[str, Any] | None:
        if not display.admin_for(request, PlanVersion):
            return None
        plans = incident.plans.exclude(status=PlanVersion.Status.DISCARDED).order_by("-version_no")
        planned = incident.current_plan_version_id
        return {
            "plan_cards": plan_cards(request, plans),
            "unserved": unserved(incident)[:ROWS_SHOWN] if planned else (),
        }
