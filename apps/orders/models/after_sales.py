from decimal import Decimal

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.catalog.models import lot_key
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import MoneyField, NumberField, StatusField, UnitsField
from apps.core.types.money import ZERO
from apps.orders.models.lines import OrderLine
from apps.orders.models.orders import Order
from apps.payments.models import Refund


class AfterSale(Versioned):
    """A request to refund units, amounts or the freight of one order, which has at most one open.

    The order's lock guards it. One for freight alone has no lines.
    """

    class Kind(models.TextChoices):
        MONEY_ONLY = "money_only", _("Money only")
        GOODS_BACK = "goods_back", _("Goods back")

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        AWAITING_RETURN = "awaiting_return", _("To be sent back")
        RETURNING = "returning", _("On the way back")
        REFUNDING = "refunding", _("Money on its way")
        SUCCEEDED = "succeeded", _("Refunded")
        SENT_AGAIN = "sent_again", _("Sent again instead")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    after_sale_no = NumberField(_("after-sale no."), prefix="AS")
    order = models.ForeignKey(Order, models.PROTECT, related_name="after_sales", verbose_name=_("order"))
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("buyer"))
    kind = models.CharField(_("type"), max_length=16, choices=Kind)
    reason = models.TextField(_("reason"))
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    goods_amount = MoneyField(_("refund for goods"))
    freight_amount = MoneyField(_("refund of freight"), default=ZERO)
    amount = MoneyField(_("refund in all"))
    # The price of refunded units that the buyer keeps, or of those sent again. It counts towards a daily limit.
    kept_amount = MoneyField(_("refunded without a return"), default=ZERO)
    # Freight that was released to a merchant whose balance could not give it back.
    platform_paid_amount = MoneyField(_("paid by the platform for the merchant"), default=ZERO)
    with_platform = models.BooleanField(_("the platform decides"), default=False)
    merchant_due_at = models.DateTimeField(_("goes to the platform at"), null=True, db_index=True)
    appeal_ends_at = models.DateTimeField(_("can be appealed until"), null=True)
    appeal_of = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="appeal", verbose_name=_("appeal against")
    )
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    return_address = models.CharField(_("send the goods to"), max_length=400, blank=True)
    return_due_at = models.DateTimeField(_("send the goods before"), null=True)
    carrier = models.CharField(_("carrier"), max_length=50, blank=True)
    tracking_no = models.CharField(_("tracking no."), max_length=64, blank=True, db_index=True)
    granted_at = models.DateTimeField(_("refund granted at"), null=True, db_index=True)
    refund = models.OneToOneField(
        Refund, models.PROTECT, null=True, related_name="after_sale", verbose_name=_("refund through the payment")
    )
    refunded_at = models.DateTimeField(_("refunded at"), null=True)
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW)

    # Once granted, the units and amounts are final, however long the provider takes.
    OPEN = (Status.PENDING_REVIEW, Status.AWAITING_RETURN, Status.RETURNING)
    AWAITING_SELLER = (Status.PENDING_REVIEW, Status.RETURNING)
    GRANTED = (Status.REFUNDING, Status.SUCCEEDED)
    ask_for_goods = Transition([Status.PENDING_REVIEW], Status.AWAITING_RETURN)
    send_back = Transition([Status.AWAITING_RETURN, Status.RETURNING], Status.RETURNING)
    grant = Transition(OPEN, Status.REFUNDING)
    succeed = Transition([Status.REFUNDING], Status.SUCCEEDED)
    send_again = Transition([Status.PENDING_REVIEW], Status.SENT_AGAIN)
    reject = Transition(OPEN, Status.REJECTED)
    cancel = Transition([Status.PENDING_REVIEW, Status.AWAITING_RETURN], Status.CANCELLED)

    scope = Order.scope.through("order")
    lock_rank = Rank.ORDER_LINE
    frozen_fields = ("order_id",)
    # Who may see its photos, besides its buyer.
    evidence_perm = "orders.review_aftersale"
    buyer_deadlines = ("return_due_at", "appeal_ends_at")

    class Meta:
        verbose_name = _("after-sale request")
        verbose_name_plural = _("after-sale requests")
        default_permissions = ("view",)
        permissions = [
            ("open_aftersale", _("Request refunds for buyers")),
            ("review_aftersale", _("Review after-sale requests")),
            ("receive_aftersale", _("Receive returned goods")),
        ]
        indexes = [models.Index(fields=["status", "return_due_at", "id"], name="idx_after_sale_return")]

    def __str__(self) -> str:
        return self.after_sale_no

    @property
    def lots_are_assumed(self) -> bool:
        """Only whoever receives a return sees which lots it holds."""
        return self.kind == self.Kind.GOODS_BACK and self.granted_at is None

    @property
    def declined_amount(self) -> Decimal:
        return sum((refund_line.declined_amount for refund_line in self.lines.all()), ZERO)

    def freight_to_refund(self, with_freight: bool) -> Decimal:
        return self.order.kept_freight_amount if with_freight else self.freight_amount

    def merchant_may_reject(self) -> bool:
        return not self.with_platform and self.status != self.Status.RETURNING


class AfterSaleLine(Versioned):
    after_sale = models.ForeignKey(
        AfterSale, models.PROTECT, related_name="lines", verbose_name=_("after-sale request")
    )
    line = models.ForeignKey(OrderLine, models.PROTECT, related_name="after_sale_lines", verbose_name=_("order line"))
    # 0 for an amount without units.
    quantity = UnitsField(_("quantity"))
    goods_amount = MoneyField(_("refund for goods"))
    subsidy_amount = MoneyField(_("subsidy taken back"))
    # A reviewer who approves less of an amount moves the rest here from `goods_amount`.
    declined_amount = MoneyField(_("asked for but not approved"), default=ZERO)
    resalable_qty = UnitsField(_("back in stock"), default=0)

    scope = AfterSale.scope.through("after_sale")
    lock_rank = Rank.ORDER_LINE
    frozen_fields = ("quantity", "subsidy_amount")

    class Meta:
        verbose_name = _("after-sale line")
        verbose_name_plural = _("after-sale lines")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["after_sale", "line"], name="uk_after_sale_line"),
            models.CheckConstraint(name="after_sale_line_quantity", condition=Q(resalable_qty__lte=F("quantity"))),
        ]

    def __str__(self) -> str:
        return f"{self.line} × {self.quantity}" if self.quantity else str(self.line)


class AfterSaleLot(Versioned):
    """Those of a refund line's units that are of one lot. Whoever receives a return may correct them."""

    refund_line = models.ForeignKey(
        AfterSaleLine, models.PROTECT, related_name="lots", verbose_name=_("after-sale line")
    )
    lot = lot_key("refunds")
    quantity = UnitsField(_("quantity"))
    resalable_qty = UnitsField(_("back in stock"), default=0)

    scope = AfterSaleLine.scope.through("refund_line")
    lock_rank = Rank.ORDER_LINE

    class Meta:
        verbose_name = _("refunded lot")
        verbose_name_plural = _("refunded lots")
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["refund_line", "lot"], name="uk_after_sale_lot"),
            models.CheckConstraint(name="after_sale_lot_quantity", condition=Q(resalable_qty__lte=F("quantity"))),
        ]

    def __str__(self) -> str:
        return f"{self.lot.lot_no} × {self.quantity}"
