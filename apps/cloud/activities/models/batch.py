from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.catalog.models import Product, Sku, goods_name, lot_key
from apps.cloud.activities.models.activity import Activity, ActivityProduct
from apps.cloud.activities.models.offers import ActivitySku, SettlementMode
from apps.cloud.activities.rules import Terms
from apps.cloud.supply.models import Supply
from apps.cloud.supply.pools import Pool
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, RateField, RefField, SnapshotField, StatusField, UnitsField
from apps.core.types.money import ZERO


class Batch(Versioned):
    """One published activity SKU, from its flash sale to its last payout. Its lock guards all that hangs under it."""

    class Status(models.TextChoices):
        ON_SALE = "on_sale", _("Flash sale stage")
        SALE_ENDED = "sale_ended", _("Sale ended")
        AWAITING_CHOICE = "awaiting_choice", _("Awaiting a choice")
        CONSIGNING = "consigning", _("On consignment")
        MATURED = "matured", _("Matured, in grace")
        BUYING_BACK = "buying_back", _("Being bought back")
        CLOSED = "closed", _("Closed")

    batch_no = NumberField(_("batch no."), prefix="CB")
    activity = models.ForeignKey(Activity, models.PROTECT, related_name="batches", verbose_name=_("activity"))
    activity_product = models.ForeignKey(
        ActivityProduct, models.PROTECT, related_name="+", verbose_name=_("activity product")
    )
    activity_sku = models.OneToOneField(
        ActivitySku, models.PROTECT, related_name="batch", verbose_name=_("activity SKU")
    )
    source_product = models.ForeignKey(Product, models.PROTECT, related_name="+", verbose_name=_("product"))
    source_value = models.ForeignKey(Sku, models.PROTECT, related_name="+", verbose_name=_("source SKU"))
    source_unique = models.CharField(_("source SKU no."), max_length=32)
    source_snapshot = SnapshotField(_("SKU snapshot"))
    supply = models.ForeignKey(Supply, models.PROTECT, related_name="batches", verbose_name=_("supply"))
    lot = lot_key("batches")
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="+", verbose_name=_("merchant"))
    resale_sku = models.ForeignKey(Sku, models.PROTECT, related_name="resale_batches", verbose_name=_("resale SKU"))
    buyback_sku = models.ForeignKey(Sku, models.PROTECT, related_name="buyback_batches", verbose_name=_("buyback SKU"))
    resale_stock_id = RefField(_("resale stock"), to="resale.ResaleStock", null=True)

    purchase_unit_price = MoneyField(_("flash price"))
    supply_unit_price = MoneyField(_("supply price"))
    settlement_mode = models.CharField(_("settlement mode"), max_length=32, choices=SettlementMode)
    user_profit_rate = RateField(_("holders' share of profit"))
    buyback_rate = RateField(_("buyback rate"))
    auto_posting_limit = MoneyField(_("ledger rows post without review up to"))
    rule_snapshot = SnapshotField(_("rules as published"))

    activity_qty = UnitsField(_("quantity on offer"))
    activity_available_qty = UnitsField(_("still on flash sale"), default=0)
    locked_unpaid_qty = UnitsField(_("ordered, unpaid"), default=0)
    gross_paid_qty = UnitsField(_("paid for"), default=0)
    primary_refunded_qty = UnitsField(_("refunded to first buyers"), default=0)
    net_paid_qty = UnitsField(_("paid for, net"), default=0)
    shipping_qty = UnitsField(_("shipped home"), default=0)
    pickup_qty = UnitsField(_("for pickup"), default=0)
    consign_qty = UnitsField(_("consigned"), default=0)
    secondary_locked_qty = UnitsField(_("in resale orders"), default=0)
    gross_effective_sold_qty = UnitsField(_("resold, gross"), default=0)
    secondary_reversed_qty = UnitsField(_("resales reversed"), default=0)
    net_effective_sold_qty = UnitsField(_("resold"), default=0)
    buyback_qty = UnitsField(_("bought back"), default=0)
    remaining_qty = UnitsField(_("consigned, unsold"), default=0)
    platform_assumed_inflight_qty = UnitsField(_("in orders taken over by the platform"), default=0)

    confirmed_sales_amount = MoneyField(_("confirmed sales"), default=ZERO)
    distributable_profit = MoneyField(_("distributable profit"), default=ZERO)
    platform_operating_cost_amount = MoneyField(_("platform's operating costs"), default=ZERO)
    platform_cost_snapshot = SnapshotField(_("operating cost details"))
    current_milestone = models.PositiveSmallIntegerField(_("milestone reached"), default=0)
    settled_milestone = models.PositiveSmallIntegerField(_("milestone settled"), default=0)

    sale_start_at = models.DateTimeField(_("starts at"))
    sale_end_at = models.DateTimeField(_("ends at"))
    choice_deadline_at = models.DateTimeField(_("choice deadline"))
    consign_start_at = models.DateTimeField(_("consignment started at"), null=True)
    maturity_at = models.DateTimeField(_("matures at"), null=True)
    maturity_grace_deadline_at = models.DateTimeField(_("grace ends at"), null=True)
    ownership_cutover_at = models.DateTimeField(_("final settlement at"), null=True)
    closed_at = models.DateTimeField(_("closed at"), null=True)
    # Of a batch that has started. Calling the recall off does not clear it: its consignment has ended all the same.
    recalled_at = models.DateTimeField(_("recalled at"), null=True, db_index=True)
    recall_credited_at = models.DateTimeField(_("recall credits worked out at"), null=True)
    status = StatusField(choices=Status, default=Status.ON_SALE)

    SETTLING = (Status.CONSIGNING, Status.MATURED)
    end_sale = Transition([Status.ON_SALE], Status.SALE_ENDED)
    close_inventory = Transition([Status.SALE_ENDED], Status.AWAITING_CHOICE)
    start = Transition([Status.AWAITING_CHOICE], Status.CONSIGNING)
    mature = Transition([Status.CONSIGNING], Status.MATURED)
    start_buyback = Transition([Status.MATURED], Status.BUYING_BACK)
    close = Transition([Status.AWAITING_CHOICE, *SETTLING, Status.BUYING_BACK], Status.CLOSED)

    scope = Scope(
        "cloud", "finance", activity="activity", warehouse="supply__warehouse", farm="supply__warehouse__farm"
    )
    lock_rank = Rank.RESOURCE
    frozen_fields = (
        "purchase_unit_price",
        "supply_unit_price",
        "settlement_mode",
        "user_profit_rate",
        "buyback_rate",
        "activity_qty",
        "rule_snapshot",
        "source_snapshot",
    )
    buyer_deadlines = ("choice_deadline_at",)

    class Meta:
        db_table = "eb_farm_cloud_batch"
        verbose_name = _("batch")
        verbose_name_plural = _("batches")
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="batch_sold_within_consigned", condition=Q(net_effective_sold_qty__lte=F("consign_qty"))
            ),
            models.CheckConstraint(name="batch_milestone", condition=Q(current_milestone__in=[0, 25, 50, 75, 100])),
        ]
        indexes = [
            models.Index(fields=["resale_stock_id", "status", "maturity_at"], name="idx_batch_fefo"),
            models.Index(fields=["recall_credited_at", "recalled_at"], name="idx_batch_uncredited"),
            models.Index(fields=["activity", "activity_product"], name="idx_batch_activity"),
            models.Index(fields=["status", "maturity_at", "id"], name="idx_batch_maturity"),
        ]

    def __str__(self) -> str:
        return f"{self.batch_no} {self.goods}"

    @property
    def goods(self) -> str:
        return goods_name(self.source_snapshot)

    @property
    def terms(self) -> Terms:
        return Terms(self.purchase_unit_price, self.settlement_mode, self.user_profit_rate, self.buyback_rate)

    @property
    def unsold_qty(self) -> int:
        return self.consign_qty - self.net_effective_sold_qty

    @property
    def is_ended_by_recall(self) -> bool:
        """The holders of one that had closed before lost nothing by the recall."""
        return self.recalled_at is not None and (self.closed_at is None or self.closed_at >= self.recalled_at)

    @property
    def progress_rate(self) -> int:
        """In basis points, rounded down, so that 100% means sold out."""
        return self.net_effective_sold_qty * 10_000 // self.consign_qty if self.consign_qty else 0


class PoolBalance(Versioned):
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="+", verbose_name=_("batch"))
    pool_code = models.CharField(_("pool"), max_length=32, choices=Pool)
    qty = UnitsField(_("quantity"), default=0)
    last_flow_id = RefField(_("last flow"), to="supply.InventoryFlow", null=True)

    scope = Batch.scope.through("batch")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "eb_farm_cloud_batch_pool_balance"
        verbose_name = _("pool balance")
        verbose_name_plural = _("pool balances")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["batch", "pool_code"], name="uk_batch_pool")]

    def __str__(self) -> str:
        return self.get_pool_code_display()
