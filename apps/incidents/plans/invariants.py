from django.db.models import Exists, OuterRef

from apps.core.invariants import Problems, invariant, walk
from apps.incidents.models import Incident
from apps.incidents.models.plans import PlanVersion, Remedy
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.plans.closing import adds_up, succeeded_steps
from apps.incidents.plans.commands.review import terms_of


@invariant
def submitted_plans_are_unchanged() -> Problems:
    for plan in walk(PlanVersion.objects.filter(submitted_at__isnull=False)):
        if terms_of(plan) != plan.content_snapshot["remedies"]:
            yield plan, "its remedies are not those that were submitted"
        if plan.reviewed_by_id in plan.maker_ids:
            yield plan, "it was reviewed by one of its makers"


@invariant
def remedies_follow_their_steps() -> Problems:
    steps = ExecutionStep.objects.filter(remedy=OuterRef("pk"))
    unfinished = Exists(steps.filter(status__in=ExecutionStep.OPEN))
    for remedy in walk(Remedy.objects.filter(~unfinished, status=Remedy.Status.EXECUTING)):
        yield remedy, "it is executing, but has no step left"
    for remedy in walk(Remedy.objects.filter(unfinished).exclude(status=Remedy.Status.EXECUTING)):
        yield remedy, "it has a step left, but is not executing"
    for remedy in walk(Remedy.objects.filter(status__in=Remedy.UNSETTLED, incident__status=Incident.Status.CLOSED)):
        yield remedy, "it is unsettled, but its incident is closed"


@invariant
def steps_gave_what_was_promised() -> Problems:
    for step in walk(succeeded_steps()):
        if not adds_up(step):
            yield step, f"{step.result_type} #{step.result_id} is not the quantity or amount of its remedy"
