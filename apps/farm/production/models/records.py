from collections.abc import Iterable
from datetime import UTC
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import User
from apps.core.dictionary.groups import term_column
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types import snapshots
from apps.core.types.fields import KeyField, NumberField, SnapshotField, StatusField
from apps.farm.adoption.models import Animal
from apps.farm.production.models.batches import ProductionBatch
from apps.farm.production.models.tasks import Task


def _person(label: Any) -> Any:
    return models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=label)


class ProductionEvent(Versioned):
    """Something done in the field. Buyers see `published_version`, whatever later version is under review."""

    class Review(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PENDING = "pending_review", pgettext_lazy("field record", "To be reviewed")
        APPROVED = "accepted", pgettext_lazy("field record", "Approved")
        REJECTED = "rejected", pgettext_lazy("field record", "Sent back")

    class Publication(models.TextChoices):
        NONE = "none", pgettext_lazy("field record", "Not published")
        PUBLISHED = "published", pgettext_lazy("field record", "Published")
        WITHDRAWN = "withdrawn", pgettext_lazy("field record", "Withdrawn")

    event_no = NumberField(_("field record no."), prefix="PE")
    production_batch = models.ForeignKey(
        ProductionBatch, models.PROTECT, related_name="events", verbose_name=_("production batch")
    )
    task = models.ForeignKey(Task, models.PROTECT, null=True, related_name="events", verbose_name=_("field task"))
    animal_asset = models.ForeignKey(Animal, models.PROTECT, null=True, related_name="events", verbose_name=_("animal"))
    # That of the current version.
    event_type = term_column(_("type of work"), "event_type")
    created_by = _person(_("written by"))
    current_version: Any = models.OneToOneField(
        "ProductionEventVersion", models.PROTECT, null=True, related_name="+", verbose_name=_("latest version")
    )
    published_version: Any = models.OneToOneField(
        "ProductionEventVersion", models.PROTECT, null=True, related_name="+", verbose_name=_("version that buyers see")
    )
    review_status = StatusField(_("review status"), choices=Review, default=Review.DRAFT)
    publish_status = StatusField(_("publication status"), choices=Publication, default=Publication.NONE)
    # Approved for buyers, but nobody has published it yet.
    awaits_publication = models.BooleanField(_("waits to be published"), default=False)
    published_at = models.DateTimeField(_("published at"), null=True)

    redraft = Transition(Review.values, Review.DRAFT, "review_status")
    submit = Transition(Review.values, Review.PENDING, "review_status")
    approve = Transition([Review.PENDING], Review.APPROVED, "review_status")
    reject = Transition([Review.PENDING], Review.REJECTED, "review_status")
    publish = Transition(Publication.values, Publication.PUBLISHED, "publish_status")
    withdraw = Transition([Publication.PUBLISHED], Publication.WITHDRAWN, "publish_status")

    scope = Scope(
        "agriculture", **ProductionBatch.scope.through("production_batch").roots, asset="animal_asset", task="task"
    )
    lock_rank = Rank.CHILD
    frozen_fields = ("production_batch_id", "task_id", "animal_asset_id")

    class Meta:
        db_table = "eb_farm_production_event"
        verbose_name = _("field record")
        verbose_name_plural = _("field records")
        default_permissions = ("view",)
        permissions = [
            ("write_productionevent", _("Write field records")),
            ("review_productionevent", _("Review field records")),
            ("publish_productionevent", _("Publish and withdraw field records")),
        ]
        indexes = [
            models.Index(fields=["production_batch", "publish_status"], name="idx_event_published"),
            models.Index(fields=["review_status", "id"], name="idx_event_review"),
        ]

    def __str__(self) -> str:
        return f"{self.event_type} · {self.event_no}"

    @property
    def is_publishable(self) -> bool:
        fresh = self.review_status == self.Review.APPROVED and self.published_version_id != self.current_version_id
        return fresh and self.current_version.visibility == ProductionEventVersion.Visibility.PUBLIC


class ProductionEventVersion(Versioned):
    """Its content and files never change. Only its submission and its review are added."""

    class Visibility(models.TextChoices):
        PUBLIC = "public", _("Buyers, once published")
        INTERNAL = "internal", _("Staff only")

    production_event = models.ForeignKey(
        ProductionEvent, models.PROTECT, related_name="versions", verbose_name=_("field record")
    )
    version_no = models.PositiveIntegerField(_("version no."))
    event_type = term_column(_("type of work"), "event_type")
    occurred_at = models.DateTimeField(_("done at"))
    operator_name = models.CharField(_("done by"), max_length=150)
    content = models.TextField(_("what was done"), max_length=2000)
    material_snapshot = SnapshotField(_("materials used"))
    visibility = models.CharField(_("who may see it"), max_length=16, choices=Visibility, default=Visibility.PUBLIC)
    content_hash = KeyField(_("content hash"), max_length=64)
    submitted_by = _person(_("submitted by"))
    submitted_at = models.DateTimeField(_("submitted at"), null=True)
    reviewed_by = _person(_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    is_approved = models.BooleanField(_("passed review"), null=True)
    review_remark = models.CharField(_("reviewer's remark"), max_length=500, blank=True)

    scope = ProductionEvent.scope.through("production_event")
    lock_rank = Rank.CHILD
    evidence_perm = "production.view_productionevent"
    CONTENT = ("event_type_id", "operator_name", "content", "material_snapshot", "visibility")
    frozen_fields = ("production_event_id", "version_no", "occurred_at", "content_hash", *CONTENT)

    class Meta:
        db_table = "eb_farm_production_event_version"
        verbose_name = _("version of a field record")
        verbose_name_plural = _("versions of field records")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["production_event", "version_no"], name="uk_event_version")]

    def __str__(self) -> str:
        return str(_("Version %(number)s") % {"number": self.version_no})

    @property
    def materials(self) -> list[dict[str, str]]:
        return self.material_snapshot["materials"]

    def digest(self, file_hashes: Iterable[str]) -> str:
        content = {name: getattr(self, name) for name in self.CONTENT}
        return snapshots.digest([content, self.occurred_at.astimezone(UTC), sorted(file_hashes)])
