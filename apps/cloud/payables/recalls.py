"""The money that a recall of a supply must have settled before it ends."""

from collections.abc import Collection, Iterator

from django.db.models import Count, Sum
from django.utils.translation import gettext as _

from apps.catalog.models import Lot
from apps.cloud.payables.adjusting.recalls import recall_targets
from apps.cloud.payables.models import Adjustment
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.settlement.recalls import unpaid_rows, with_holders_to_pay
from apps.cloud.settlement.rules import RECALL_CREDIT
from apps.cloud.supply.models import Supply
from apps.core.display import money
from apps.core.errors import BusinessError


def _waiting_payouts(lots: Collection[Lot]) -> Iterator[str]:
    rows = unpaid_rows(lots)
    to_review = rows.filter(ledger_status=LedgerRow.Status.PENDING_REVIEW)
    places = (
        (_("Large payouts to review"), to_review.exclude(ledger_type=RECALL_CREDIT)),
        (_("Recall credits to review"), to_review.filter(ledger_type=RECALL_CREDIT)),
        (_("Frozen"), rows.filter(ledger_status=LedgerRow.Status.FROZEN)),
    )
    for place, waiting in places:
        sums = waiting.aggregate(count=Count("pk"), amount=Sum("amount"))
        if sums["count"]:
            sentence = _("Holders' payouts that wait under “%(place)s”: %(count)s, ¥%(amount)s in all.")
            yield sentence % {"place": place, "count": sums["count"], "amount": money(sums["amount"])}


def unsettled(lots: Collection[Lot]) -> Iterator[BusinessError]:
    """Its end lets the supplier's money go, so the charge must be decided by then."""
    if batch := with_holders_to_pay(lots).first():
        message = _("The holders of %(batch)s have not yet had all their principal, buyback and recall credit.")
        yield BusinessError("HOLDERS_UNPAID", message % {"batch": batch})
        yield from (BusinessError("HOLDERS_UNPAID", sentence) for sentence in _waiting_payouts(lots))
    for target in recall_targets(Supply.objects.filter(lot__in=lots)):
        if target.plans():
            message = _("The charge to the supplier of %(batch)s still awaits review, under ledger adjustments.")
            yield BusinessError("RECALL_COSTS_OPEN", message % {"batch": target.row})


def has_costs_to_come(lot: Lot) -> bool:
    """Asked in the order in which these follow each other, so that none slips between two questions."""
    if with_holders_to_pay([lot]).exists():
        return True
    targets = recall_targets(Supply.objects.filter(lot=lot))
    return any(each.requests.filter(status__in=Adjustment.OPEN).exists() or each.plans() for each in targets)
