from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.records import Versioned, direct
from apps.core.records.renamed import Renamed
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField


def _limit(label: StrOrPromise, default: int, *, most: int) -> "models.PositiveSmallIntegerField[int, int]":
    return models.PositiveSmallIntegerField(
        label, default=default, validators=[MinValueValidator(1), MaxValueValidator(most)]
    )


class BusinessDefaults(Versioned, metaclass=Renamed, released_as="Platform"):
    """One row: the defaults that staff can change, and the root object of platform-wide scopes."""

    unpaid_order_minutes = models.PositiveSmallIntegerField(
        _("unpaid orders lapse after (minutes)"), default=15, validators=[MinValueValidator(1), MaxValueValidator(1440)]
    )
    auto_receipt_days = models.PositiveSmallIntegerField(
        _("receipt confirms itself after (days)"), default=10, validators=[MinValueValidator(1), MaxValueValidator(90)]
    )
    after_sale_days = models.PositiveSmallIntegerField(
        _("after-sale period of normal orders (days)"), default=7, validators=[MaxValueValidator(90)]
    )
    auto_posting_limit = MoneyField(
        _("ledger rows post without review up to"),
        default=Decimal("1000.00"),
        help_text=_("For activities published from now on."),
    )
    daily_discretion = MoneyField(
        _("one person's goodwill in 24 hours"),
        default=Decimal("1000.00"),
        help_text=_(
            "Of refunds for goods that the buyer keeps, and of coupons granted. More of either needs a second person."
        ),
    )
    reset_hold_hours = _limit(_("a balance is held after a reset for (hours)"), 72, most=720)
    max_unpaid_checkouts = _limit(_("unpaid checkouts for each buyer"), 3, most=100)
    max_dropped_checkouts = _limit(_("checkouts left unpaid in a day, before a buyer must pay at once"), 3, most=100)
    max_line_units = _limit(_("units of one item in a shop order"), 99, most=10_000)
    requires_verified_phone = models.BooleanField(
        _("flash orders and coupons need a verified phone"),
        default=True,
        help_text=_(
            "Only while SMS or the mini-program is set up. With SMS, a buyer who came through WeChat also needs one"
            " for a first order, so that they do not end with two accounts."
        ),
    )
    shipping_days = _limit(_("a buyer may cancel an unshipped order after (days)"), 3, most=90)
    merchant_review_days = _limit(_("a merchant answers a refund request within (days)"), 3, most=30)
    appeal_days = _limit(_("a buyer may appeal a merchant's rejection for (days)"), 3, most=30)

    scope = Scope("system")

    class Meta:
        verbose_name = verbose_name_plural = _("business defaults")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return gettext("Whole platform")

    @classmethod
    def load(cls) -> "BusinessDefaults":
        return next(iter(direct.select(cls, id=1)), None) or cls.objects.get_or_create(pk=1)[0]
