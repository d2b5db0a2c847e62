"""What keeps an incident from closing, as far as its plans go."""

from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.cloud.settlement.models import Buyback
from apps.core.types.money import FEN
from apps.farm.adoption.models import AdoptionOrder, Animal
from apps.farm.harvest.models import OutputAllocation
from apps.incidents.closing import ClosingCheck
from apps.incidents.models import Incident
from apps.incidents.models.plans import PlanVersion, Remedy
from apps.incidents.models.steps import AssetReplacement, ExecutionStep
from apps.incidents.plans.actions.refunds import refund_promised
from apps.notifications.models import NotificationLog
from apps.orders.models import AfterSale

# The last notice that a remedy's buyer gets.
LAST_WORD = {Remedy.Status.COMPLETED.value: "remedy.completed", Remedy.Status.VOID.value: "remedy.withdrawn"}


def succeeded_steps() -> QuerySet[ExecutionStep]:
    return ExecutionStep.objects.filter(status=ExecutionStep.Status.SUCCEEDED).select_related("remedy")


def adds_up(step: ExecutionStep) -> bool:
    """Whether what a step left behind is what its remedy promised."""
    remedy = step.remedy
    match result := step.result:
        case AfterSale():
            as_promised = abs(result.goods_amount - refund_promised(remedy)) <= FEN
            return as_promised and result.amount == step.amount and result.status in AfterSale.GRANTED
        case Buyback():
            return result.payable_amount == step.amount == remedy.amount and result.physical_qty == remedy.quantity
        case OutputAllocation():
            return result.entitlement_qty == remedy.quantity
        case AssetReplacement():
            allocation = result.allocation
            given = (allocation.asset.pk, allocation.replaces_allocation_id)
            return given == (remedy.asset_id, result.original_allocation_id)
    return result is not None and not step.amount


class UnfinishedPlans(ClosingCheck):
    def blockers(self, incident: Incident) -> Iterator[str]:
        for plan in incident.plans.filter(status__in=PlanVersion.UNDECIDED):
            yield _("Plan %(number)s is not yet approved or discarded.") % {"number": plan.version_no}
        remedies = Remedy.objects.filter(incident=incident)
        if count := remedies.filter(status__in=Remedy.UNSETTLED).count():
            yield _("Remedies not yet carried out: %(count)s.") % {"count": count}
        if count := _untold(remedies):
            yield _("Buyers whose notice is not yet recorded: %(count)s.") % {"count": count}
        for step in succeeded_steps().filter(incident=incident):
            result = step.result
            if not adds_up(step):
                yield _("The quantity or amount of “%(step)s” does not add up.") % {"step": step}
            elif isinstance(result, AfterSale | Buyback) and result.status != result.Status.SUCCEEDED:
                yield _("The money of %(record)s has not reached the buyer yet.") % {"record": result}


class AdoptersOfDeadAnimal(ClosingCheck):
    def blockers(self, incident: Incident) -> Iterator[str]:
        if incident.target_type == Animal._meta.label_lower:
            for right in AdoptionOrder.objects.filter(current_allocation__animal_asset=incident.target_id):
                if right.animal_died_at:
                    yield _("%(right)s still adopts the dead animal. Replace it, or refund the order.") % {
                        "right": right
                    }


def _untold(remedies: QuerySet[Remedy]) -> int:
    """A message that failed for good is a recorded result. One that is still being sent is not."""
    log = NotificationLog.objects.filter(business_type=Remedy._meta.label_lower, business_id__in=remedies.values("pk"))
    written = set(log.values_list("business_id", "template_code"))
    unsent = log.filter(status__in=[NotificationLog.Status.PENDING, NotificationLog.Status.SENDING])
    sending = set(unsent.values_list("business_id", flat=True))
    ended = remedies.filter(status__in=list(LAST_WORD)).values_list("pk", "status")
    return sum((pk, LAST_WORD[status]) not in written or pk in sending for pk, status in ended)
