from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.attachments.models import Attachment
from apps.catalog.models import Product, Sku, StockFlow
from apps.cloud.supply.models.returns import SupplyReturn, optional_link
from apps.cloud.supply.models.supplies import Supply
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import KeyField, MoneyField, NumberField, SnapshotField, StatusField, UnitsField
from apps.wallets.models import FinancialPosting


class Acquisition(Versioned):
    """The platform buys units of a supply: unsold ones for its own stock, or those that a return lost."""

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        APPROVED = "approved", _("Approved, to be executed")
        EXECUTED = "executed", _("Executed")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    acquisition_no = NumberField(_("acquisition no."), prefix="AQ")
    supply = models.ForeignKey(Supply, models.PROTECT, related_name="acquisitions", verbose_name=_("supply"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="+", verbose_name=_("merchant"))
    supply_return = models.ForeignKey(
        SupplyReturn, models.PROTECT, null=True, related_name="acquisitions", verbose_name=_("lost in the return")
    )
    quantity = UnitsField(_("quantity"))
    unit_price = MoneyField(_("unit price"))
    total_amount = MoneyField(_("paid to the merchant"))
    target_product = optional_link(Product, _("receiving platform product"))
    target_sku = optional_link(Sku, _("receiving platform SKU"))
    reason = models.TextField(_("reason"))
    evidence_file = optional_link(Attachment, _("proof of the merchant's consent"))
    calculation_snapshot = SnapshotField(_("calculation and evidence"))
    prepared_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("prepared by"))
    reviewed_by = optional_link(User, _("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    executed_by = optional_link(User, _("executed by"))
    executed_at = models.DateTimeField(_("executed at"), null=True)
    stock_flow = optional_link(StockFlow, _("SKU stock flow"))
    posting = optional_link(FinancialPosting, _("posting"))
    result_key = KeyField(_("result key"), max_length=128, null=True, unique=True)
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW, db_index=True)

    OPEN = (Status.PENDING_REVIEW, Status.APPROVED)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    reject = Transition([Status.PENDING_REVIEW], Status.REJECTED)
    cancel = Transition(OPEN, Status.CANCELLED)
    execute = Transition([Status.APPROVED], Status.EXECUTED)

    scope = Supply.scope.through("supply")
    lock_rank = Rank.CHILD
    frozen_fields = ("quantity", "unit_price", "total_amount", "calculation_snapshot")
    secret_fields = ("result_key",)

    class Meta:
        db_table = "eb_farm_cloud_supply_acquisition"
        verbose_name = _("platform acquisition")
        verbose_name_plural = _("platform acquisitions")
        default_permissions = ("view",)
        permissions = [
            ("prepare_acquisition", _("Prepare platform acquisitions")),
            ("review_acquisition", _("Review platform acquisitions")),
            ("execute_acquisition", _("Execute platform acquisitions")),
        ]
        constraints = [models.CheckConstraint(name="acquisition_positive", condition=Q(quantity__gt=0))]

    def __str__(self) -> str:
        return self.acquisition_no
