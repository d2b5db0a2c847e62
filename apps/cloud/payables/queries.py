"""The purchases and payables that have work waiting."""

from datetime import datetime

from django.db.models import Q, QuerySet

from apps.cloud.activities.models import Batch
from apps.cloud.payables.models import Payable
from apps.cloud.purchases.models import Purchase
from apps.cloud.supply.models import Supply
from apps.core.freezes import Freeze, frozen_ids

POSTING = Freeze.Flag.POSTING
Status = Payable.Status


def changed_purchases() -> QuerySet[Purchase]:
    return Purchase.objects.filter(payable_is_behind=True)


def purchases_without_payable() -> QuerySet[Purchase]:
    supplied = Purchase.objects.filter(batch__supply__source_type=Supply.SourceType.MERCHANT, payables=None)
    return supplied.exclude(status__in=[Purchase.Status.UNPAID, Purchase.Status.CANCELLED])


def falling_due(now: datetime) -> QuerySet[Payable]:
    return Payable.objects.filter(ledger_status=Status.WAITING, eligible_at__lte=now)


def newly_accepted(now: datetime) -> QuerySet[Payable]:
    """Their goods were sold before the warehouse had received the whole supply, and now it has."""
    waiting = Payable.objects.filter(warehouse_accepted_at=None, ledger_status__in=Payable.UNSTATED)
    return waiting.filter(kind=Payable.Kind.SUPPLY, supply__accepted_at__isnull=False)


def unlike_their_freezes(now: datetime) -> QuerySet[Payable]:
    """For a freeze or a dispute that began or ended outside the payable's own commands."""
    disputed = Payable.objects.filter(dispute_status=Payable.Dispute.OPEN).values_list("pk", flat=True)
    held = {*disputed, *frozen_ids(Payable, POSTING).values_list("target_id", flat=True)}
    frozen = set(Payable.objects.filter(ledger_status=Status.FROZEN).values_list("pk", flat=True))
    return Payable.objects.filter(pk__in=held ^ frozen, ledger_status__in=Payable.UNSTATED)


def due_before(end: datetime) -> QuerySet[Payable]:
    """What a statement that ends then may take."""
    ready = Payable.objects.filter(ledger_status=Status.READY, eligible_at__lt=end)
    return ready.exclude(_frozen())


def held_statements() -> QuerySet:
    """The ids of those with a line that was frozen after it was stated. A statement is posted whole or not at all."""
    return Payable.objects.filter(_frozen(), ledger_status=Status.STATED).values_list("statement", flat=True)


def _frozen() -> Q:
    paths = (("pk", Payable), ("cloud_order_item", Purchase), ("batch", Batch), ("supply", Supply))
    return Q(*((f"{path}__in", frozen_ids(model, POSTING)) for path, model in paths), _connector=Q.OR)
