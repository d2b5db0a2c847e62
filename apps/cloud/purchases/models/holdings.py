from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cloud.activities.models import Batch, SettlementMode
from apps.cloud.purchases.models.purchases import Purchase
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import MoneyField, NumberField, RateField, StatusField, UnitsField
from apps.core.types.money import ZERO

EQUIVALENT_PLACES = 6


def equivalent_units(label: Any) -> Any:
    return models.DecimalField(label, max_digits=20, decimal_places=EQUIVALENT_PLACES, default=Decimal(0))


class Holding(Versioned):
    """A purchase's share of a consigned batch. The paid amounts count what has reached the wallet."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Awaiting the batch's start")
        CONSIGNING = "consigning", _("On consignment")
        SETTLING = "settling", _("Being settled")
        COMPLETED = "completed", _("Completed")
        FROZEN = "frozen", _("Frozen")

    holding_no = NumberField(_("holding no."), prefix="HD")
    user = models.ForeignKey(User, models.PROTECT, related_name="holdings", verbose_name=_("buyer"))
    # A constraint would share-lock the batch before the choice locks it for update. No batch is ever deleted.
    batch = models.ForeignKey(
        Batch, models.PROTECT, db_constraint=False, related_name="holdings", verbose_name=_("batch")
    )
    cloud_order_item = models.OneToOneField(
        Purchase, models.PROTECT, related_name="holding", verbose_name=_("flash purchase")
    )
    initial_qty = UnitsField(_("consigned"))
    active_qty = UnitsField(_("units taking part"))
    sold_equivalent_qty = equivalent_units(_("share of units resold"))
    unsold_equivalent_qty = equivalent_units(_("share of units unsold"))
    buyback_equivalent_qty = equivalent_units(_("share of units bought back"))
    unit_principal = MoneyField(_("flash price"))
    total_principal = MoneyField(_("principal"))
    returned_principal = MoneyField(_("principal paid"), default=ZERO)
    recognized_profit = MoneyField(_("profit recognised"), default=ZERO)
    settled_profit = MoneyField(_("profit paid"), default=ZERO)
    buyback_amount = MoneyField(_("buyback paid"), default=ZERO)
    recall_credit_due = MoneyField(_("recall credit due"), default=ZERO)
    recall_credit_amount = MoneyField(_("recall credit paid"), default=ZERO)
    normal_refund_offset_amount = MoneyField(_("withheld for refunds"), default=ZERO)
    platform_risk_absorbed_amount = MoneyField(_("absorbed by the platform"), default=ZERO)
    settlement_mode = models.CharField(_("settlement mode"), max_length=32, choices=SettlementMode)
    user_profit_rate = RateField(_("holders' share of profit"))
    buyback_rate = RateField(_("buyback rate"))
    status = StatusField(choices=Status, default=Status.PENDING)

    start = Transition([Status.PENDING], Status.CONSIGNING)
    await_buyback = Transition([Status.CONSIGNING, Status.FROZEN], Status.SETTLING)
    complete = Transition([Status.CONSIGNING, Status.SETTLING, Status.FROZEN], Status.COMPLETED)
    freeze = Transition([Status.CONSIGNING, Status.SETTLING, Status.COMPLETED], Status.FROZEN)
    resume = Transition([Status.FROZEN], Status.CONSIGNING)

    scope = Batch.scope.through("batch", owner="user")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "eb_farm_cloud_holding"
        verbose_name = _("holding")
        verbose_name_plural = _("holdings")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["status"]),
            models.Index(fields=["user", "status"], name="idx_holding_user"),
            models.Index(fields=["batch", "status"], name="idx_holding_batch"),
        ]

    def __str__(self) -> str:
        return self.holding_no
