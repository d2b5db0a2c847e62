"""Copies that make the reports quick. Each can be worked out again from the business records."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.core.records import Record
from apps.core.types.fields import MoneyField, UnitsField
from apps.reports.earnings.items import Item, Line


class Closing(Record):
    """The days before `until` have their entries and totals stored."""

    until = models.DateField(_("closed before"), unique=True)

    class Meta:
        verbose_name = _("closing of the books")
        verbose_name_plural = _("closings of the books")
        default_permissions = ()
        permissions = [("view_earnings", _("See earnings and what the platform owes"))]

    def __str__(self) -> str:
        return str(self.until)


class Booked(models.Model):
    """Its ids are plain numbers, so that closing a day locks no business row."""

    day = models.DateField(_("day booked"))
    item = models.CharField(_("item of earnings"), max_length=24, choices=Item)
    line = models.CharField(_("business line"), max_length=8, choices=Line)
    merchant_id = models.BigIntegerField(_("merchant"))
    batch_id = models.BigIntegerField(_("batch"), null=True)
    # A product or a plan, as its model's label and its id.
    goods = models.CharField(_("goods"), max_length=48, blank=True)
    amount = MoneyField(_("amount"))

    class Meta:
        abstract = True
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.day} {self.item} {self.amount}"


class StoredEntry(Booked):
    at = models.DateTimeField(_("occurred at"))
    record_type = models.CharField(_("source type"), max_length=48)
    record_id = models.BigIntegerField(_("source id"))

    class Meta(Booked.Meta):
        verbose_name = _("entry of earnings")
        verbose_name_plural = _("entries of earnings")
        indexes = [
            models.Index(fields=["at"], name="idx_entry_time"),
            models.Index(fields=["batch_id", "at"], name="idx_entry_batch"),
            models.Index(fields=["merchant_id", "at"], name="idx_entry_merchant"),
        ]


class DayTotal(Booked):
    entry_count = models.PositiveIntegerField(_("Entries"))

    class Meta(Booked.Meta):
        verbose_name = _("day's total of earnings")
        verbose_name_plural = _("days' totals of earnings")
        indexes = [
            models.Index(fields=["day"], name="idx_total_day"),
            models.Index(fields=["batch_id"], name="idx_total_batch"),
        ]


class Forecast(Record):
    """Where an open batch was heading at `created_at`. Its own page works that out afresh."""

    batch = models.OneToOneField(Batch, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("batch"))
    price = MoneyField(_("resale price"))
    # These three are empty while there are too few sales to tell.
    pace = models.DecimalField(_("units resold a day"), max_digits=14, decimal_places=1, null=True)
    left_qty = UnitsField(_("likely to be left"), null=True)
    result_at_pace = MoneyField(_("result at this pace"), null=True)
    result_unsold = MoneyField(_("result if nothing more sells"))
    break_even_price = MoneyField(_("break-even price"), null=True)
    is_losing = models.BooleanField(_("heading for a loss"))

    scope = Batch.scope.through("batch")

    class Meta:
        verbose_name = _("batch forecast")
        verbose_name_plural = _("batch forecasts")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return str(self.batch)
