from datetime import timedelta
from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core.records import Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField


class Platform(Versioned):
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

    scope = Scope("system")

    class Meta:
        verbose_name = verbose_name_plural = _("business defaults")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return gettext("Whole platform")

    @classmethod
    def load(cls) -> "Platform":
        return cls.objects.get_or_create(pk=1)[0]


class DemoClock(models.Model):
    """Its one row marks a demo database and says how far that database's clock runs ahead."""

    offset = models.DurationField(default=timedelta)
    complete = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"+{self.offset}"
