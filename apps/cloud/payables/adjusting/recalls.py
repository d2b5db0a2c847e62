"""What a recall cost the platform, as adjustments against the supplier who answers for the goods' quality."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, Self

from django.db.models import F, Min, QuerySet, Sum

from apps.catalog.models import Lot
from apps.cloud.activities.models import Batch
from apps.cloud.payables.adjusting.plans import Cause, Plan
from apps.cloud.payables.deductions import note_deductions
from apps.cloud.payables.models import Adjustment, Payable
from apps.cloud.purchases.models import Purchase
from apps.cloud.resale.models import RefundAllocation
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.settlement.recalls import CREDITS, ENDED_BY_RECALL
from apps.cloud.supply.models import Party, Supply
from apps.core.commands import Context
from apps.core.types import snapshots
from apps.core.types.money import ZERO, round_money
from apps.orders.models import AfterSaleLot, BusinessType

Status = Adjustment.Status
ANSWERABLE = Supply.objects.filter(source_type=Supply.SourceType.MERCHANT, quality_responsible_party=Party.MERCHANT)
# Also after the recall was called off, when what was charged is paid back.
CHARGEABLE_SUPPLIES = ANSWERABLE.filter(lot__in=Lot.objects.filter(recalled_by__isnull=False))
CHARGEABLE = Batch.objects.filter(recalled_at__isnull=False, supply__in=ANSWERABLE)
REQUESTS = Adjustment.objects.filter(cause=Cause.RECALL)
CHARGES = Payable.objects.filter(kind=Payable.Kind.RECALL).exclude(ledger_status=Payable.Status.VOID)


def _total(rows: QuerySet, amount: Any) -> Decimal:
    return round_money(rows.aggregate(total=Sum(amount, default=ZERO))["total"])


def paid_to_holders(batch: Batch) -> Decimal:
    if not batch.is_ended_by_recall:
        return ZERO
    buybacks = batch.buybacks.filter(holding__isnull=False, executed_at__isnull=False)
    return _total(buybacks, "buyback_amount") + _total(batch.holdings.all(), "recall_credit_due")


def paid_to_resale_buyers(batch: Batch) -> Decimal:
    """Without the units that count as unsold: those are charged for what their holders are paid."""
    refunds = batch.refunds.filter(
        status=RefundAllocation.Status.COMPLETED, after_final=True, effective_at__gte=batch.recalled_at
    )
    if batch.is_ended_by_recall:
        refunds = refunds.filter(resale_allocation__platform_assumed=False)
    return _total(refunds, "refund_goods_amount")


def paid_to_shop_buyers(supply: Supply) -> Decimal:
    """For units that the platform had acquired or bought back, and sold as its own."""
    since = Lot.objects.filter(pk=supply.lot_id or 0).aggregate(at=Min("recalled_by__created_at"))["at"]
    refunds = AfterSaleLot.objects.filter(
        lot=supply.lot_id,
        refund_line__after_sale__granted_at__gte=since,
        refund_line__line__order__business_type=BusinessType.NORMAL,
        refund_line__line__order__merchant__is_platform=True,
    )
    # What a recall bought back is charged with its batch. It can have been sold only while that recall was called off.
    for batch in Batch.objects.filter(ENDED_BY_RECALL, supply=supply):
        refunds = refunds.exclude(
            refund_line__line__sku=batch.buyback_sku_id, refund_line__line__order__created_at__gt=batch.recalled_at
        )
    rows = refunds.values_list("quantity", "refund_line__goods_amount", "refund_line__quantity")
    return sum((round_money(amount * units / of_units) for units, amount, of_units in rows if units), ZERO)


@dataclass
class RecallTarget(ABC):
    row: Any
    # A request stays good while further refunds come in. They make the next one.
    at_most: Decimal | None = None

    target_type: ClassVar[str]

    @property
    @abstractmethod
    def place(self) -> dict[str, Any]:
        """The supply and the batch of its payables."""

    @property
    @abstractmethod
    def number(self) -> str: ...

    @property
    @abstractmethod
    def supply_unit_price(self) -> Decimal: ...

    @abstractmethod
    def costs(self) -> dict[str, Any]:
        """What was paid to `holders` and in `refunds`, and what else the grounds mention."""

    def is_ready(self) -> bool:
        return True

    def expected(self) -> Decimal:
        return self.cost

    @cached_property
    def facts(self) -> dict[str, Any]:
        return {"lot_no": self.row.lot.lot_no, "is_recalled": self.row.lot.is_recalled, **self.costs()}

    @property
    def cost(self) -> Decimal:
        return self.facts["holders"] + self.facts["refunds"]

    @property
    def requests(self) -> QuerySet[Adjustment]:
        return REQUESTS.filter(target_type=self.target_type, target_id=self.row.pk)

    @property
    def charged(self) -> Decimal:
        return -_total(CHARGES.filter(**self.place), "settle_amount")

    @property
    def decided(self) -> Decimal:
        """What a reviewer has rejected is not asked for again."""
        executed = _total(self.requests.filter(status=Status.EXECUTED), F("debit_amount") - F("credit_amount"))
        return executed + _total(self.requests.filter(status=Status.REJECTED), "debit_amount")

    @property
    def uncharged(self) -> Decimal:
        """What has been requested or will be."""
        return max(ZERO, self.expected() - self.decided) if self.row.lot.is_recalled else ZERO

    def plans(self) -> dict[str, Plan]:
        if not self.facts["is_recalled"]:
            charged = self.charged
            credit = charged - _total(self.requests.filter(status=Status.REJECTED), "credit_amount")
            return {Cause.RECALL: Plan(ZERO, charged, credit=credit)} if credit > 0 else {}
        if not (due := self.cost):
            return {}
        decided = self.decided
        debit = min(due - decided, due if self.at_most is None else self.at_most)
        return {Cause.RECALL: Plan(due, decided, debit=debit)} if debit > 0 and self.is_ready() else {}

    def locked(self, ctx: Context) -> Self:
        return type(self)(ctx.lock_row(type(self.row), self.row.pk), self.at_most)

    def apply(self, ctx: Context, adjustment: Adjustment, plan: Plan) -> int:
        row, amount = self.row, plan.credit - plan.debit
        facts = {**snapshots.content(adjustment.preview_snapshot), "adjustment_no": adjustment.adjustment_no}
        # In the statement of the payables that the recall held back, so that those are not paid out ahead of it.
        held = Payable.objects.filter(supply=self.place["supply_id"], ledger_status=Payable.Status.READY)
        held_since = held.aggregate(at=Min("eligible_at"))["at"]
        payable = Payable.objects.create(
            kind=Payable.Kind.RECALL,
            merchant_id=row.merchant_id,
            **self.place,
            goods=row.goods[:255],
            supply_unit_price=self.supply_unit_price,
            correction_amount=amount,
            settle_amount=amount,
            eligible_at=min(ctx.now, held_since or ctx.now),
            eligible_reason=Payable.Reason.ADJUSTED,
            calculation_snapshot=snapshots.freeze(facts, source_version=row.version, now=ctx.now),
            ledger_status=Payable.Status.READY,
            idempotency_key=f"adjustment:{adjustment.pk}",
        )
        note_deductions([payable.pk])
        ctx.emit("payable.recall_booked", payable)
        return payable.pk


class BatchCosts(RecallTarget):
    """Of its holders and its resale buyers."""

    target_type = Adjustment.Target.BATCH

    @property
    def place(self) -> dict[str, Any]:
        return {"supply_id": self.row.supply_id, "batch_id": self.row.pk}

    @property
    def number(self) -> str:
        return self.row.batch_no

    @property
    def supply_unit_price(self) -> Decimal:
        return self.row.supply_unit_price

    def costs(self) -> dict[str, Any]:
        batch = self.row
        return {
            "unsold_qty": batch.unsold_qty if batch.is_ended_by_recall else 0,
            "holders": paid_to_holders(batch),
            "refunds": paid_to_resale_buyers(batch) if batch.recalled_at else ZERO,
        }

    def is_ready(self) -> bool:
        """Once its holders are paid."""
        batch, unreviewed = self.row, (LedgerRow.Status.PENDING_REVIEW, LedgerRow.Status.FROZEN)
        if not batch.is_ended_by_recall:
            return True
        worked_out = bool(batch.closed_at and batch.recall_credited_at)
        return worked_out and not CREDITS.filter(batch=batch, ledger_status__in=unreviewed).exists()

    def expected(self) -> Decimal:
        """Until the batch is settled, its holders stand to get the flash price of what is unsold."""
        batch = self.row
        if batch.closed_at and (batch.recall_credited_at or not batch.is_ended_by_recall):
            return self.cost
        consigned = Purchase.objects.filter(batch=batch, disposition=Purchase.Disposition.CONSIGN)
        units = batch.unsold_qty if batch.consign_start_at else sum(purchase.net_qty for purchase in consigned)
        return units * batch.purchase_unit_price + self.facts["refunds"]


class ShopCosts(RecallTarget):
    """Of those who bought a supply's units from the platform's own shop."""

    target_type = Adjustment.Target.SUPPLY

    @property
    def place(self) -> dict[str, Any]:
        return {"supply_id": self.row.pk, "batch_id": None}

    @property
    def number(self) -> str:
        return self.row.supply_no

    @property
    def supply_unit_price(self) -> Decimal:
        return self.row.supply_price

    def costs(self) -> dict[str, Any]:
        return {"in_shop": True, "holders": ZERO, "refunds": paid_to_shop_buyers(self.row)}


def costs_of(row: Batch | Supply, at_most: Decimal | None = None) -> RecallTarget:
    return BatchCosts(row, at_most) if isinstance(row, Batch) else ShopCosts(row, at_most)


def recall_targets(supplies: QuerySet[Supply]) -> list[RecallTarget]:
    """Those of these supplies and of their batches that a recall can be charged for."""
    chargeable = list(CHARGEABLE_SUPPLIES.filter(pk__in=supplies).select_related("lot").order_by("pk"))
    batches = Batch.objects.filter(supply__in=chargeable).select_related("lot").order_by("pk")
    return [*map(BatchCosts, batches), *map(ShopCosts, chargeable)]
