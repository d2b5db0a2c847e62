from collections.abc import Mapping
from datetime import datetime
from fractions import Fraction
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import KeyField, StatusField


class Allocation(Versioned):
    """One period in which a right holds an asset. The locks of its right and its asset guard it."""

    class Status(models.TextChoices):
        RESERVED = "awaiting_confirmation", _("Reserved, to be confirmed")
        CONFIRMED = "confirmed", _("Confirmed, not yet begun")
        ACTIVE = "effective", _("In effect")
        FROZEN = "frozen", _("Frozen")
        REPLACED = "replaced", _("Replaced by another")
        RELEASED = "released", _("Released")
        EXPIRED = "expired", _("Reservation expired")
        CANCELLED = "cancelled", _("Cancelled")

    start_at = models.DateTimeField(_("held from"))
    end_at = models.DateTimeField(_("held until"))
    reservation_token_hash = KeyField(_("reservation token"), max_length=64, blank=True)
    reserved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reserved by"))
    locked_at = models.DateTimeField(_("reserved at"))
    lock_expires_at = models.DateTimeField(_("confirm before"))
    confirmed_at = models.DateTimeField(_("confirmed at"), null=True)
    actual_end_at = models.DateTimeField(_("let go at"), null=True)
    replaces_allocation = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", verbose_name=_("in place of")
    )
    replacement_reason = models.CharField(_("why it was replaced"), max_length=500, blank=True)
    status = StatusField(choices=Status, default=Status.RESERVED)

    HELD = (Status.CONFIRMED, Status.ACTIVE, Status.FROZEN)
    confirm = Transition([Status.RESERVED], Status.CONFIRMED)
    cancel = Transition([Status.RESERVED], Status.CANCELLED)
    expire = Transition([Status.RESERVED], Status.EXPIRED)
    begin = Transition([Status.CONFIRMED], Status.ACTIVE)
    freeze = Transition([Status.CONFIRMED, Status.ACTIVE], Status.FROZEN)
    unfreeze = Transition([Status.FROZEN], Status.CONFIRMED)
    replace = Transition(HELD, Status.REPLACED)
    release = Transition(HELD, Status.RELEASED)

    lock_rank = Rank.CHILD
    secret_fields = ("reservation_token_hash",)

    # Each kind declares these, and the methods below that it alone can answer.
    ASSETS: ClassVar[tuple[str, ...]]
    # Whether an asset can be promised to one right after another, in advance.
    BY_PERIOD: ClassVar[bool]
    allocation_no: Any
    right: Any
    right_id: int
    replaces_allocation_id: int | None

    class Meta:
        abstract = True
        default_permissions = ("view",)
        constraints = [models.CheckConstraint(name="%(class)s_period", condition=Q(end_at__gt=F("start_at")))]

    def __str__(self) -> str:
        return f"{self.asset} · {self.allocation_no}"

    @classmethod
    def live(cls, now: datetime) -> QuerySet[Self]:
        """Those that take up capacity. A reservation stops doing so on time, whenever the job notices."""
        return cls._default_manager.filter(
            Q(status__in=cls.HELD) | Q(status=cls.Status.RESERVED, lock_expires_at__gt=now)
        )

    @classmethod
    def suitable(cls, terms: Mapping[str, Any], end_at: datetime) -> QuerySet:
        """The assets that could serve a plan's terms until `end_at`, if they had room."""
        raise NotImplementedError

    @classmethod
    def draft(cls, terms: Mapping[str, Any], asset: Any) -> Self:
        """An unsaved allocation of as much of `asset` as the terms promise."""
        raise NotImplementedError

    @property
    def is_offered(self) -> bool:
        """Kept for a buyer who has yet to answer. It has no token, since no member of staff confirms it."""
        return self.status == self.Status.RESERVED and not self.reservation_token_hash

    @property
    def asset_field(self) -> str:
        return next(name for name in self.ASSETS if getattr(self, f"{name}_id"))

    @property
    def asset(self) -> Any:
        """A plot, an animal or a breeding batch."""
        return getattr(self, self.asset_field)

    @property
    def size(self) -> Fraction:
        """How much of the asset's `capacity` it takes."""
        raise NotImplementedError

    @property
    def is_exclusive(self) -> bool:
        raise NotImplementedError
