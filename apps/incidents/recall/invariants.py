from django.db.models import F, Q

from apps.catalog.models import Lot
from apps.core.invariants import Problems, invariant, walk
from apps.incidents.models import Incident
from apps.incidents.models.recalls import Recall, RecallClaim
from apps.incidents.recall.account import accounts
from apps.incidents.recall.forward import stops_of


@invariant
def recalls_keep_their_incident_and_warning() -> Problems:
    for recall in walk(Recall.objects.select_related("incident", "warning")):
        if recall.status == Recall.Status.ACTIVE and recall.incident.status not in Incident.OPEN:
            yield recall, "is under way, but its incident is closed"
        if (recall.status == Recall.Status.CALLED_OFF) != (recall.warning.lifted_at is not None):
            yield recall, "its public warning must be down when it is called off, and only then"


@invariant
def lots_are_recalled_while_a_recall_covers_them() -> Problems:
    covered = Q(pk__in=Recall.lots.through.objects.filter(recall__status__in=Recall.STANDING).values("lot"))
    recalled = Q(status=Lot.Status.RECALLED)
    for lot in walk(Lot.objects.filter((covered & ~recalled) | (recalled & ~covered))):
        yield lot, "it and its recalls disagree on whether it is recalled"


@invariant
def recalled_lots_account_for_every_unit() -> Problems:
    for lot in walk(Lot.objects.filter(status=Lot.Status.RECALLED)):
        for account in accounts(lot, stops_of(lot)):
            if account.difference or min(account.parts.values()) < 0:
                parts = ", ".join(f"{units} {part}" for part, units in account.parts.items() if units)
                yield lot, f"{account.came_in} came in, but it has {parts or 'nothing'}"


@invariant
def refunded_claims_have_their_refund() -> Problems:
    paid = Q(after_sale__granted_at__isnull=False, after_sale__order=F("order"))
    refunded = RecallClaim.objects.filter(status=RecallClaim.Status.REFUNDED)
    for claim in walk(refunded.exclude(pk__in=refunded.filter(paid).values("pk"))):
        yield claim, "counts as refunded, but its order has no such refund"
