from collections.abc import Iterator
from datetime import datetime

from django.db.models import QuerySet

from apps.catalog.lots import RECALLED_LOTS
from apps.catalog.models import Lot
from apps.cloud.payables.recalls import has_costs_to_come
from apps.core.background.jobs import job
from apps.core.background.marks import keeps_marks
from apps.incidents.models.recalls import Recall, RecallClaim
from apps.incidents.recall.claims import pay_claim


@job("incidents.refund_recalls", pay_claim)
def due_claims(now: datetime) -> QuerySet:
    return RecallClaim.objects.filter(status=RecallClaim.Status.WAITING, due_at__lte=now)


@keeps_marks(RECALLED_LOTS)
def with_costs_to_come(ids: list[int]) -> Iterator[int]:
    """Once a recall has ended and its costs are decided, only a refund adds to them, and that marks the lot again."""
    for lot in Lot.objects.filter(pk__in=ids):
        if lot.recalled_by.filter(status=Recall.Status.ACTIVE).exists() or has_costs_to_come(lot):
            yield lot.pk
