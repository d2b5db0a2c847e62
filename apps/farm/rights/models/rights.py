from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Transition, Versioned
from apps.core.types.fields import MoneyField, SnapshotField, StatusField
from apps.core.types.money import ZERO
from apps.core.types.quantities import NOTHING, QuantityField, unit_field
from apps.orders.models import Order, OrderLine
from apps.places.models import Farm, Zone

RIGHT_DOMAINS = ("agriculture", "shop", "finance")


class Right(Versioned):
    """A buyer's claim to a term of service and to a quantity of what it yields.

    promised = remaining + on its way + delivered + refunded, and only `entitlement.move` changes the four.
    """

    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        PENDING_ALLOCATION = "pending_allocation", _("To be allocated")
        ALLOCATED = "allocated", _("Allocated, not yet begun")
        ACTIVE = "effective", _("In service")
        TERM_ENDED = "awaiting_delivery", _("Term over, deliveries open")
        COMPLETED = "completed", _("Completed")
        TERMINATED = "closed_early", _("Ended early")
        CANCELLED = "cancelled", _("Cancelled")
        REFUNDED = "refunded", _("Refunded")

    order = models.OneToOneField(Order, models.PROTECT, related_name="%(class)s", verbose_name=_("order"))
    order_product = models.OneToOneField(OrderLine, models.PROTECT, related_name="+", verbose_name=_("order line"))
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("buyer"))
    # Copied from the plan. A constraint would lock the farm after the plan, the reverse of opening one for orders.
    farm = models.ForeignKey(Farm, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("farm"))
    # The plan's zone, and once allocated that of the asset.
    zone = models.ForeignKey(Zone, models.PROTECT, null=True, related_name="+", verbose_name=_("farm zone"))
    product_name = models.CharField(_("what is delivered"), max_length=120)
    promised_qty = QuantityField(_("promised quantity"))
    minimum_qty = QuantityField(_("guaranteed minimum"))
    promised_unit = unit_field(_("unit of delivery"))
    remaining_qty = QuantityField(_("remaining entitlement"))
    on_the_way_qty = QuantityField(_("allocated, not yet delivered"), default=NOTHING)
    delivered_qty = QuantityField(_("delivered so far"), default=NOTHING)
    refunded_unfulfilled_qty = QuantityField(_("given up and refunded"), default=NOTHING)
    # The part of `remaining_qty` that an open refund request holds back from harvests.
    refund_pending_qty = QuantityField(_("held for a refund request"), default=NOTHING)
    service_refund_base_amount = MoneyField(_("refund base of the service"))
    delivery_refund_base_amount = MoneyField(_("refund base of the deliveries"))
    refunded_unfulfilled_amount = MoneyField(_("refunded amount"), default=ZERO)
    unserved_days = models.PositiveIntegerField(_("days not served"), default=0)
    delay_tolerance_days = models.PositiveSmallIntegerField(_("tolerated delay (days)"))
    exception_confirmation_days = models.PositiveSmallIntegerField(_("time to answer an incident plan (days)"))
    allocated_at = models.DateTimeField(_("allocated at"), null=True)
    term_start_at = models.DateTimeField(_("term starts at"), null=True)
    term_end_at = models.DateTimeField(_("term ends at"), null=True)
    expected_output_at = models.DateTimeField(_("output expected at"), null=True)
    terminated_at = models.DateTimeField(_("ended early at"), null=True)
    completed_at = models.DateTimeField(_("completed at"), null=True)
    rule_snapshot = SnapshotField(_("terms as bought"))
    status = StatusField(choices=Status, default=Status.UNPAID)

    WAITING = (Status.UNPAID, Status.PENDING_ALLOCATION)
    IN_TERM = (Status.ALLOCATED, Status.ACTIVE)
    # These take up their plan's sale capacity.
    PLACED = (*WAITING, *IN_TERM)
    # Harvests may go to these.
    OWED = (*IN_TERM, Status.TERM_ENDED)

    pay = Transition([Status.UNPAID], Status.PENDING_ALLOCATION)
    cancel = Transition([Status.UNPAID], Status.CANCELLED)
    refund = Transition([Status.PENDING_ALLOCATION], Status.REFUNDED)
    allocate = Transition([Status.PENDING_ALLOCATION], Status.ALLOCATED)
    deallocate = Transition(IN_TERM, Status.PENDING_ALLOCATION)
    begin = Transition([Status.ALLOCATED], Status.ACTIVE)
    end_term = Transition([Status.ACTIVE], Status.TERM_ENDED)
    terminate = Transition(OWED, Status.TERMINATED)
    complete = Transition([Status.TERM_ENDED], Status.COMPLETED)
    reopen = Transition([Status.COMPLETED], Status.TERM_ENDED)

    frozen_fields = (
        "promised_qty",
        "minimum_qty",
        "promised_unit",
        "rule_snapshot",
        "service_refund_base_amount",
        "delivery_refund_base_amount",
    )

    # Each kind declares these.
    business_type: ClassVar[str]
    right_no: Any
    plan: Any
    plan_id: int
    current_allocation: Any
    current_allocation_id: int | None
    allocations: Any
    refunds: Any

    class Meta:
        abstract = True
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["plan", "status"], name="idx_%(class)s_plan"),
            models.Index(fields=["status", "term_end_at", "id"], name="idx_%(class)s_term"),
            models.Index(fields=["status", "remaining_qty", "completed_at"], name="idx_%(class)s_owed"),
        ]
        constraints = [
            models.CheckConstraint(
                name="%(class)s_entitlement",
                condition=Q(refund_pending_qty__gte=0, remaining_qty__gte=F("refund_pending_qty"))
                & Q(on_the_way_qty__gte=0, delivered_qty__gte=0, refunded_unfulfilled_qty__gte=0),
            )
        ]

    def __str__(self) -> str:
        return self.right_no

    @classmethod
    def allocation_model(cls) -> Any:
        return cls._meta.get_field("current_allocation").related_model

    @property
    def allocatable_qty(self) -> Decimal:
        """What a harvest may still give it."""
        return self.remaining_qty - self.refund_pending_qty if self.status in self.OWED else NOTHING

    @property
    def animal_died_at(self) -> datetime | None:
        """If its animal died during the term, and was neither replaced nor paid back."""
        if self.status not in self.OWED or not self.term_end_at:
            return None
        died_at = getattr(self.current_allocation.asset, "died_at", None)
        return died_at if died_at and died_at < self.term_end_at else None

    @property
    def paid_amount(self) -> Decimal:
        return self.service_refund_base_amount + self.delivery_refund_base_amount

    @property
    def term_days(self) -> int:
        """With any extension."""
        if self.term_start_at and self.term_end_at:
            return (self.term_end_at - self.term_start_at).days
        return self.rule_snapshot["term_days"]
