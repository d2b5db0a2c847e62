from datetime import datetime

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, StatusField, UnitsField
from apps.core.types.money import FEN, ZERO


class CouponTerms(Versioned):
    name = models.CharField(_("name"), max_length=60)
    amount = MoneyField(
        _("face value"),
        validators=[MinValueValidator(FEN)],
        help_text=_("The platform bears it. It pays for goods, never for freight or flash sales."),
    )
    min_spend = MoneyField(_("for goods worth at least"), default=ZERO)
    valid_from = models.DateTimeField(_("valid from"))
    valid_to = models.DateTimeField(_("valid until"))

    class Meta:
        abstract = True


class Coupon(CouponTerms):
    """An offer of the platform. Its lock guards the limits on issuing it."""

    total_qty = UnitsField(_("coupons in all"), validators=[MinValueValidator(1)])
    per_user_limit = UnitsField(_("coupons per buyer"), default=1, validators=[MinValueValidator(1)])
    is_public = models.BooleanField(
        _("buyers can claim it"), default=True, help_text=_("Otherwise only staff can grant it.")
    )
    is_active = models.BooleanField(
        _("enabled"), default=True, help_text=_("Disabling or editing it does not touch coupons already issued.")
    )

    scope = Scope("shop", "finance")

    class Meta:
        verbose_name = _("coupon")
        verbose_name_plural = _("coupons")
        default_permissions = ("view", "add", "change")
        permissions = [("grant_coupon", _("Grant coupons"))]
        constraints = [
            models.CheckConstraint(
                name="coupon_window",
                condition=Q(valid_to__gt=F("valid_from")),
                violation_error_message=_("A coupon must end after it starts."),
            )
        ]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def claimable(cls, now: datetime) -> models.QuerySet["Coupon"]:
        return cls.objects.filter(is_active=True, is_public=True, valid_from__lte=now, valid_to__gt=now)


class UserCoupon(CouponTerms):
    """One buyer's coupon, on the terms of the day that it was issued."""

    class Status(models.TextChoices):
        UNUSED = "unused", _("Unused")
        USED = "used", _("Used")

    coupon_no = NumberField(_("coupon no."), prefix="CP")
    coupon = models.ForeignKey(Coupon, models.PROTECT, related_name="issued", verbose_name=_("coupon"))
    serial = models.PositiveIntegerField(_("serial number"))
    user = models.ForeignKey(User, models.PROTECT, related_name="coupons", verbose_name=_("buyer"))
    granted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("granted by"))
    status = StatusField(choices=Status, default=Status.UNUSED)

    use = Transition([Status.UNUSED], Status.USED)
    give_back = Transition([Status.USED], Status.UNUSED)

    scope = Scope("shop", "finance", owner="user")
    frozen_fields = ("user_id", "amount", "min_spend")
    buyer_deadlines = ("valid_to",)

    class Meta:
        verbose_name = _("issued coupon")
        verbose_name_plural = _("issued coupons")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["coupon", "serial"], name="uk_coupon_serial")]
        indexes = [models.Index(fields=["status"])]

    def __str__(self) -> str:
        return self.coupon_no

    @classmethod
    def usable(cls, now: datetime) -> Q:
        return Q(status=cls.Status.UNUSED, valid_from__lte=now, valid_to__gt=now)
