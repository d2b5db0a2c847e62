"""What the platform owes at this moment. Each kind is rows of its own table, with an amount and perhaps a date."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db.models import Case, DateTimeField, F, IntegerField, OuterRef, QuerySet, Subquery, Sum, Value, When
from django.db.models.functions import Cast, Coalesce, Round
from django.utils.translation import gettext as _

from apps.cloud.activities.models import Batch
from apps.cloud.payables.models import Payable
from apps.cloud.purchases.models import Purchase
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.supply.models import Supply
from apps.core.types.fields import MoneyField
from apps.core.types.money import ZERO, round_money
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.land.models import LandOrder
from apps.orders.models import BusinessType, Order
from apps.payments.models import Refund
from apps.reports.earnings.claims import open_claims
from apps.wallets.models import SIGNED, FinancialPosting, MerchantWallet, Wallet, Withdrawal

NOW, ON_DEMAND, IN_GOODS = "now", "on_demand", "in_goods"
LOCKING = (Order.Status.PENDING_SHIPMENT, Order.Status.SHIPPED, Order.Status.RECEIVED)


@dataclass
class Debt:
    code: str
    label: str
    candidates: QuerySet
    amount: Any
    # One of the three words above, or an expression for the moment.
    due: Any
    # The column of the merchant to whom it is owed, if it can be.
    merchant: str = ""

    @property
    def rows(self) -> QuerySet:
        return self.candidates.annotate(figure=Round(self.amount, 2, output_field=MoneyField())).exclude(figure=0)

    @cached_property
    def total(self) -> Decimal:
        return round_money(self.rows.aggregate(total=Sum("figure", default=ZERO))["total"]) + ZERO


def debts() -> list[Debt]:
    return [*to_buyers(), *to_holders(), *to_merchants(), *in_goods()]


def to_buyers() -> Iterator[Debt]:
    yield Debt("wallets", _("Buyers' wallets"), Wallet.objects.all(), F("balance"), ON_DEMAND)
    withdrawals = Withdrawal.objects.filter(status__in=Withdrawal.OPEN, merchant__is_platform=None)
    yield Debt("withdrawals", _("Withdrawals on their way"), withdrawals, F("amount"), NOW, "merchant")
    refunds = Refund.objects.filter(status__in=Refund.succeed.sources)
    yield Debt("refunds", _("Refunds on their way"), refunds, F("amount"), NOW)


def to_holders() -> Iterator[Debt]:
    unposted = LedgerRow.objects.filter(ledger_status__in=LedgerRow.UNPOSTED)
    yield Debt("payouts", _("Holders: payouts not yet posted"), unposted, SIGNED, NOW)
    claims = {batch: claim for batch, claim in open_claims().items() if claim.total}
    batches = Batch.objects.filter(pk__in=[batch.pk for batch in claims])
    due = _by_batch({batch: final_node_at(batch) for batch in claims}, DateTimeField())
    resold = _by_batch({batch: claim.for_resold for batch, claim in claims.items()}, MoneyField())
    buybacks = _by_batch({batch: claim.for_buyback for batch, claim in claims.items()}, MoneyField())
    yield Debt("resold", _("Holders: resold, not yet settled"), batches, resold, due)
    yield Debt("buybacks", _("Holders: buybacks if nothing more sells"), batches, buybacks, due)


def _by_batch(values: Mapping[Batch, Any], kind: Any) -> Case:
    cases = [When(pk=batch.pk, then=Value(value, kind)) for batch, value in values.items()]
    return Case(*cases, default=Value(None, kind), output_field=kind)


def final_node_at(batch: Batch) -> datetime:
    if known := batch.ownership_cutover_at or batch.maturity_grace_deadline_at:
        return known
    days = batch.rule_snapshot["expected_sale_days"] + batch.rule_snapshot["maturity_resolution_days"]
    return batch.choice_deadline_at + timedelta(days=days)


def to_merchants() -> Iterator[Debt]:
    """The platform has a merchant's wallet too, and owes itself nothing."""
    wallets = MerchantWallet.objects.filter(merchant__is_platform=None)
    yield Debt("balances", _("Merchants: balances"), wallets, F("balance"), ON_DEMAND, "merchant")

    orders = Order.objects.filter(status__in=LOCKING, business_type=BusinessType.NORMAL, merchant__is_platform=None)
    label = _("Merchants: locked order money")
    yield Debt("locked", label, orders, F("locked_amount"), F("after_sale_ends_at"), "merchant")

    payables = Payable.objects.filter(ledger_status__in=Payable.UNPAID)
    label = _("Merchants: supplies not yet settled")
    yield Debt("supplies", label, payables, F("settle_amount"), F("eligible_at"), "merchant")

    changed = Purchase.objects.filter(payable_is_behind=True, batch__supply__source_type=Supply.SourceType.MERCHANT)
    own = Payable.objects.filter(cloud_order_item=OuterRef("pk"), kind=Payable.Kind.SUPPLY)
    # As signed numbers: MySQL refuses a negative difference of unsigned ones.
    covered = Cast(Coalesce(Subquery(own.values("refunded_qty")), "purchase_qty"), IntegerField())
    amount = (covered - Cast("primary_refund_qty", IntegerField())) * F("batch__supply_unit_price")
    label = _("Merchants: sales and refunds that their payables have yet to follow")
    due = F("primary_settlement_eligible_at")
    yield Debt("unfollowed", label, changed.filter(order__paid_at__isnull=False), amount, due, "batch__merchant")

    sources = (FinancialPosting.Source.SUPPLY_ACQUISITION, FinancialPosting.Source.ORDER_REFUND)
    waiting = FinancialPosting.objects.filter(
        status__in=FinancialPosting.WAITING, source_type__in=sources, target_id__in=wallets.values("merchant")
    )
    yield Debt("postings", _("Merchants: postings that wait"), waiting, SIGNED, NOW, "target_id")


def in_goods() -> Iterator[Debt]:
    """At what giving them up would pay. Their buyers' money counts as earned until then."""
    proposed = Buyback.objects.filter(holding=None, status__in=(*Buyback.OPEN, Buyback.Status.FROZEN))
    yield Debt("pickups", _("Uncollected goods whose buyback awaits review"), proposed, F("payable_amount"), IN_GOODS)
    undelivered = F("remaining_qty") + F("on_the_way_qty")
    # SQLite would divide whole numbers as such.
    amount = F("delivery_refund_base_amount") * Value(Decimal("1.0")) * undelivered / F("promised_qty")
    kinds: tuple[Any, ...] = (
        ("land", _("Land rental: produce paid for, not yet delivered"), LandOrder),
        ("adoption", _("Adoption: produce paid for, not yet delivered"), AdoptionOrder),
    )
    for code, label, model in kinds:
        unpaid = (model.Status.UNPAID, model.Status.CANCELLED)
        yield Debt(code, label, model.objects.exclude(status__in=unpaid), amount, IN_GOODS)
