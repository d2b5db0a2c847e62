from datetime import datetime
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.catalog.models import Product
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, StatusField
from apps.places.models.pickup_points import PickupPoint


def bounded(label: Any, lowest: int, highest: int, **options: Any) -> Any:
    validators = [MinValueValidator(lowest), MaxValueValidator(highest)]
    return models.PositiveSmallIntegerField(label, validators=validators, **options)


class Activity(Versioned):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PENDING_PUBLISH = "pending_publish", _("Ready to publish")
        SCHEDULED = "scheduled", _("Not started")
        RUNNING = "running", _("In progress")
        ENDED = "ended", _("Ended")
        CLOSED = "closed", _("Closed")

    activity_no = NumberField(_("activity no."), prefix="AC")
    name = models.CharField(_("name"), max_length=100)
    preview_at = models.DateTimeField(_("shown to buyers from"), null=True, blank=True)
    start_at = models.DateTimeField(_("starts at"))
    end_at = models.DateTimeField(_("ends at"))
    payment_timeout_minutes = bounded(_("time to pay (minutes)"), 1, 120, default=15)
    choice_days_default = bounded(_("days to choose after the end"), 1, 30, default=3)
    requires_verified_phone = models.BooleanField(_("buyers need a verified phone"), default=False)
    publish_at = models.DateTimeField(_("published at"), null=True)
    closed_at = models.DateTimeField(_("closed at"), null=True)
    status = StatusField(choices=Status, default=Status.DRAFT)

    EDITABLE = (Status.DRAFT, Status.PENDING_PUBLISH)
    mark_ready = Transition([Status.DRAFT], Status.PENDING_PUBLISH)
    reopen = Transition([Status.PENDING_PUBLISH], Status.DRAFT)
    discard = Transition(EDITABLE, Status.CLOSED)
    publish = Transition(EDITABLE, Status.SCHEDULED)
    start = Transition([Status.SCHEDULED], Status.RUNNING)
    end = Transition([Status.SCHEDULED, Status.RUNNING], Status.ENDED)
    close = Transition([Status.ENDED], Status.CLOSED)

    scope = Scope("cloud", "finance", activity="pk")
    lock_rank = Rank.ACTIVITY

    class Meta:
        db_table = "eb_farm_cloud_activity"
        verbose_name = _("activity")
        verbose_name_plural = _("activities")
        default_permissions = ("view",)
        permissions = [
            ("edit_activity", _("Prepare activities")),
            ("publish_activity", _("Publish, start and end activities")),
        ]
        constraints = [models.CheckConstraint(name="activity_window", condition=Q(end_at__gte=F("start_at")))]
        indexes = [models.Index(fields=["status", "start_at", "end_at"], name="idx_activity_window")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_editable(self) -> bool:
        return self.status in self.EDITABLE

    def phase(self, now: datetime) -> str:
        """By the clock alone, so that a sale opens and closes on the second, whenever the jobs run."""
        if now >= self.end_at:
            return self.Status.ENDED
        return self.Status.RUNNING if now >= self.start_at else self.Status.SCHEDULED


class ActivityProduct(Versioned):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PUBLISHED = "published", _("Published")
        CLOSED = "closed", _("Off sale")

    activity = models.ForeignKey(Activity, models.PROTECT, related_name="products", verbose_name=_("activity"))
    product = models.ForeignKey(Product, models.PROTECT, related_name="+", verbose_name=_("product"))
    display_title = models.CharField(_("title shown"), max_length=120)
    cover_image = image_address(_("cover image"))
    supports_shipping = models.BooleanField(_("can be shipped home"), default=False)
    supports_pickup = models.BooleanField(_("can be picked up"), default=False)
    supports_consign = models.BooleanField(_("can be consigned"), default=True)
    choice_days = bounded(_("days to choose after the end"), 1, 30)
    pickup_days = bounded(_("days to pick up"), 1, 30, null=True)
    pickup_points = models.ManyToManyField(PickupPoint, related_name="+", verbose_name=_("pickup points"))
    rule_version = models.PositiveIntegerField(_("rule version"), default=1)
    status = StatusField(choices=Status, default=Status.DRAFT)

    publish = Transition([Status.DRAFT], Status.PUBLISHED)
    close = Transition([Status.DRAFT, Status.PUBLISHED], Status.CLOSED)

    scope = Activity.scope.through("activity")
    lock_rank = Rank.ACTIVITY_SKU

    class Meta:
        db_table = "eb_farm_cloud_activity_product"
        verbose_name = _("activity product")
        verbose_name_plural = _("activity products")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["activity", "product"], name="uk_activity_product"),
            models.CheckConstraint(name="activity_product_consignable", condition=Q(supports_consign=True)),
            models.CheckConstraint(
                name="activity_product_pickup_days",
                condition=Q(supports_pickup=False) | Q(pickup_days__isnull=False, pickup_days__range=(1, 30)),
            ),
        ]

    def __str__(self) -> str:
        return self.display_title
