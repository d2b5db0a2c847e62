from typing import Any, NamedTuple

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.attachments.models import Attachment
from apps.cloud.supply.models.supplies import Supply
from apps.cloud.supply.pools import SupplyPool
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import KeyField, NumberField, SnapshotField, StatusField, UnitsField


def optional_link(model: type[models.Model], label: Any) -> Any:
    return models.ForeignKey(model, models.PROTECT, null=True, related_name="+", verbose_name=label)


class Route(NamedTuple):
    """The pools that a return's units pass through."""

    start: str
    under_way: str
    end: str


class SupplyReturn(Versioned):
    """Goods going back to their supplier. The source SKU gets them only once they are signed for."""

    class Kind(models.TextChoices):
        ACCEPTED = "accepted", _("Accepted, unsold units")
        REFUSED = "refused", _("Units refused at inspection")

    class Handover(models.TextChoices):
        CARRIER = "carrier", _("By a carrier")
        COLLECTED = "collected", _("Collected by the supplier")
        IN_PLACE = "in_place", _("Handed over where they lie")

    class Status(models.TextChoices):
        PENDING_DISPATCH = "pending_dispatch", _("To be sent to the supplier")
        IN_TRANSIT = "in_transit", _("Awaiting the supplier's receipt")
        DISPUTED = "disputed", _("Receipt disputed")
        RECEIVED = "received", _("Signed for, loss being settled")
        COMPLETED = "completed", _("Completed")
        CANCELLED = "cancelled", _("Cancelled")

    return_no = NumberField(_("return no."), prefix="RT")
    supply = models.ForeignKey(Supply, models.PROTECT, related_name="returns", verbose_name=_("supply"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="+", verbose_name=_("merchant"))
    kind = models.CharField(_("what goes back"), max_length=16, choices=Kind)
    reason = models.TextField(_("reason"))
    requested_by = optional_link(User, _("requested by"))
    return_qty = UnitsField(_("quantity to return"))
    dispatched_qty = UnitsField(_("quantity sent"), default=0)
    received_qty = UnitsField(_("signed for in good order"), default=0)
    difference_qty = UnitsField(_("missing or damaged"), default=0)
    restored_source_qty = UnitsField(_("restored to the source SKU"), default=0)
    handover_method = models.CharField(_("handover method"), max_length=16, choices=Handover, blank=True)
    carrier = models.CharField(_("carrier"), max_length=50, blank=True)
    tracking_no = models.CharField(_("tracking no."), max_length=64, blank=True)
    dispatched_by = optional_link(User, _("sent by"))
    dispatched_at = models.DateTimeField(_("sent at"), null=True)
    dispatch_file = optional_link(Attachment, _("proof of dispatch"))
    confirmed_by = optional_link(User, _("signed or disputed by"))
    confirmed_at = models.DateTimeField(_("signed or disputed at"), null=True)
    receipt_file = optional_link(Attachment, _("proof of receipt"))
    dispute_reason = models.TextField(_("what is disputed"), blank=True)
    resolution = models.TextField(_("how the dispute was settled"), blank=True)
    evidence_snapshot = SnapshotField(_("every statement made"))
    result_key = KeyField(_("result key"), max_length=128, null=True, unique=True)
    completed_at = models.DateTimeField(_("completed at"), null=True)
    status = StatusField(choices=Status, default=Status.PENDING_DISPATCH, db_index=True)

    OPEN = (Status.PENDING_DISPATCH, Status.IN_TRANSIT, Status.DISPUTED, Status.RECEIVED)
    dispatch = Transition([Status.PENDING_DISPATCH], Status.IN_TRANSIT)
    cancel = Transition([Status.PENDING_DISPATCH], Status.CANCELLED)
    dispute = Transition([Status.IN_TRANSIT, Status.DISPUTED], Status.DISPUTED)
    receive = Transition([Status.IN_TRANSIT, Status.DISPUTED], Status.RECEIVED)
    reopen = Transition([Status.RECEIVED], Status.DISPUTED)
    complete = Transition([Status.RECEIVED], Status.COMPLETED)

    scope = Supply.scope.through("supply")
    lock_rank = Rank.CHILD
    frozen_fields = ("kind", "return_qty")
    secret_fields = ("result_key",)

    class Meta:
        db_table = "eb_farm_cloud_supply_return"
        verbose_name = _("supply return")
        verbose_name_plural = _("supply returns")
        default_permissions = ("view",)
        permissions = [
            ("request_return", _("Request supply returns")),
            ("dispatch_return", _("Send supply returns")),
            ("sign_return", _("Sign for or dispute supply returns")),
            ("resolve_return", _("Settle disputed supply returns")),
        ]
        constraints = [
            models.CheckConstraint(
                name="supply_return_quantities",
                condition=Q(return_qty__gt=0, dispatched_qty__lte=F("return_qty"))
                & Q(restored_source_qty__lte=F("received_qty"))
                & (Q(confirmed_at=None) | Q(dispatched_qty=F("received_qty") + F("difference_qty"))),
            )
        ]
        indexes = [models.Index(fields=["tracking_no"])]

    def __str__(self) -> str:
        return self.return_no

    @property
    def route(self) -> Route:
        if self.kind == self.Kind.REFUSED:
            return Route(SupplyPool.REJECTED, SupplyPool.REJECTED_RETURNING, SupplyPool.REJECTED_RETURNED)
        return Route(SupplyPool.AVAILABLE, SupplyPool.RETURN_PENDING, SupplyPool.RETURNED)
