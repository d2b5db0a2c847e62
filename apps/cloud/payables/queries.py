"""The purchases and payables that have work waiting."""

from datetime import UTC, datetime

from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from apps.cloud.activities.models import Batch
from apps.cloud.payables.models import Payable
from apps.cloud.purchases.models import Purchase
from apps.cloud.supply.models import Supply
from apps.core.freezes import Freeze, frozen_ids
from apps.orders.models import RefundStatus

POSTING = Freeze.Flag.POSTING
Status = Payable.Status
NEVER = Value(datetime(2000, 1, 1, tzinfo=UTC))


def purchases_without_payable() -> QuerySet[Purchase]:
    supplied = Purchase.objects.filter(batch__supply__source_type=Supply.SourceType.MERCHANT, payables=None)
    return supplied.exclude(status__in=[Purchase.Status.UNPAID, Purchase.Status.CANCELLED])


def stale_payables(now: datetime) -> QuerySet[Payable]:
    """Those that their purchase, their supply, a freeze or the clock has overtaken."""

    def moved(copy: str, original: str) -> Q:
        return ~Q(**{f"{copy}_or_never": Coalesce(original, NEVER)})

    def differ(one: Q, other: Q) -> Q:
        return (one & ~other) | (~one & other)

    own_row, unstated = Q(kind=Payable.Kind.SUPPLY), Q(ledger_status__in=Payable.UNSTATED)
    refunded = Q(refunded_qty__lt=F("cloud_order_item__primary_refund_qty"))
    facts_moved = (
        differ(Q(refund_is_open=True), Q(cloud_order_item__primary_refund_status=RefundStatus.OPEN))
        | moved("end", "cloud_order_item__primary_settlement_eligible_at")
        | moved("accepted", "supply__accepted_at")
    )
    held = Q(pk__in=frozen_ids(Payable, POSTING)) | Q(dispute_status=Payable.Dispute.OPEN)
    return Payable.objects.alias(
        end_or_never=Coalesce("after_sale_end_at", NEVER), accepted_or_never=Coalesce("warehouse_accepted_at", NEVER)
    ).filter(
        (own_row & refunded)
        | (own_row & unstated & facts_moved)
        | (unstated & differ(Q(ledger_status=Status.FROZEN), held))
        | Q(ledger_status=Status.WAITING, eligible_at__lte=now)
    )


def due_before(end: datetime) -> QuerySet[Payable]:
    """What a statement that ends then may take."""
    ready = Payable.objects.filter(ledger_status=Status.READY, eligible_at__lt=end)
    for path, model in (("pk", Payable), ("cloud_order_item", Purchase), ("batch", Batch), ("supply", Supply)):
        ready = ready.exclude(**{f"{path}__in": frozen_ids(model, POSTING)})
    return ready
