import secrets
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import User
from apps.core.records import Journal, Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import UNMISTAKABLE, KeyField, NumberField, SnapshotField, StatusField
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.models import ProductionBatch

CODE_LENGTH = 20


def new_public_code() -> str:
    """100 random bits, with no date or counter in them."""
    return "".join(secrets.choice(UNMISTAKABLE) for _place in range(CODE_LENGTH))


def _person(label: Any) -> Any:
    return models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=label)


class Archive(Versioned):
    """What a QR label leads to. Its lock guards its versions and materials."""

    class Type(models.TextChoices):
        PRODUCTION = "production_batch", _("A whole production batch")
        OUTPUT = "output_batch", _("One output batch")

    class Status(models.TextChoices):
        DRAFT = "draft", pgettext_lazy("trace", "Not published")
        PUBLISHED = "published", pgettext_lazy("trace", "Published")
        WITHDRAWN = "withdrawn", pgettext_lazy("trace", "Withdrawn")

    trace_no = NumberField(_("trace no."), prefix="TR")
    public_code = KeyField(_("public code"), max_length=32, unique=True, default=new_public_code, editable=False)
    archive_type = models.CharField(_("covers"), max_length=32, choices=Type)
    name = models.CharField(_("name"), max_length=255)
    production_batch = models.ForeignKey(
        ProductionBatch, models.PROTECT, related_name="archives", verbose_name=_("production batch")
    )
    output_batch = models.OneToOneField(
        OutputBatch, models.PROTECT, null=True, related_name="archive", verbose_name=_("output batch")
    )
    current_published_version: Any = models.OneToOneField(
        "ArchiveVersion", models.PROTECT, null=True, related_name="+", verbose_name=_("version on the public page")
    )
    status = StatusField(choices=Status, default=Status.DRAFT)

    publish = Transition(Status.values, Status.PUBLISHED)
    withdraw = Transition([Status.PUBLISHED], Status.WITHDRAWN)

    scope = Scope("agriculture", output_batch="output_batch", **ProductionBatch.scope.through("production_batch").roots)
    lock_rank = Rank.RESOURCE
    frozen_fields = ("public_code", "archive_type", "production_batch_id", "output_batch_id")

    class Meta:
        db_table = "eb_farm_trace_archive"
        verbose_name = _("trace archive")
        verbose_name_plural = _("trace archives")
        default_permissions = ("view",)
        permissions = [
            ("edit_archive", _("Draft trace archives and add their materials")),
            ("review_archive", _("Review trace versions")),
            ("publish_archive", _("Publish and withdraw trace archives")),
        ]
        constraints = [
            models.CheckConstraint(
                name="archive_published_has_version",
                condition=Q(status="published", current_published_version__isnull=False)
                | (~Q(status="published") & Q(current_published_version__isnull=True)),
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def public_path(self) -> str:
        return reverse("trace-page", args=[self.public_code])


class ArchiveVersion(Versioned):
    """Its content is fixed when it is drafted, so what was reviewed is what gets published."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        APPROVED = "awaiting_publication", _("Approved, to be published")
        REJECTED = "rejected", _("Rejected")
        DISCARDED = "void", _("Replaced by a newer draft")
        PUBLISHED = "published", pgettext_lazy("trace", "Published")
        SUPERSEDED = "closed", _("Replaced by a newer version")
        WITHDRAWN = "withdrawn", pgettext_lazy("trace", "Withdrawn")

    archive = models.ForeignKey(Archive, models.PROTECT, related_name="versions", verbose_name=_("trace archive"))
    version_no = models.PositiveIntegerField(_("version no."))
    title = models.CharField(_("public title"), max_length=100)
    public_snapshot = SnapshotField(_("public content"))
    content_hash = KeyField(_("content hash"), max_length=64)
    created_by = _person(_("created by"))
    reviewed_by = _person(_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    published_by = _person(_("published by"))
    published_at = models.DateTimeField(_("published at"), null=True)
    withdrawn_by = _person(_("withdrawn by"))
    withdrawn_at = models.DateTimeField(_("withdrawn at"), null=True)
    withdraw_reason = models.TextField(_("why it was withdrawn"), blank=True)
    status = StatusField(choices=Status, default=Status.DRAFT, db_index=True)

    submit = Transition([Status.DRAFT], Status.PENDING_REVIEW)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    reject = Transition([Status.PENDING_REVIEW, Status.APPROVED], Status.REJECTED)
    discard = Transition([Status.DRAFT, Status.PENDING_REVIEW, Status.APPROVED], Status.DISCARDED)
    publish = Transition([Status.APPROVED], Status.PUBLISHED)
    supersede = Transition([Status.PUBLISHED], Status.SUPERSEDED)
    withdraw = Transition([Status.PUBLISHED], Status.WITHDRAWN)

    scope = Archive.scope.through("archive")
    lock_rank = Rank.CHILD
    frozen_fields = ("archive_id", "version_no", "title", "public_snapshot", "content_hash")

    class Meta:
        db_table = "eb_farm_trace_version"
        verbose_name = _("trace version")
        verbose_name_plural = _("trace versions")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["archive", "version_no"], name="uk_trace_version")]

    def __str__(self) -> str:
        return f"{self.title} · {_('Version %(number)s') % {'number': self.version_no}}"

    def linked(self, model: type[models.Model]) -> QuerySet:
        return model._default_manager.filter(pk__in=self.links.filter(**target_kind(model)).values("target_id"))


def target_kind(model: type[models.Model]) -> dict[str, str]:
    return {"target_type": model._meta.label_lower}


class ArchiveLink(Journal):
    """A row that a version was made from. Ids are kept here, so that the public snapshot needs none."""

    class Relation(models.TextChoices):
        SUBJECT = "subject", pgettext_lazy("trace", "Is about")
        ORIGIN = "origin", pgettext_lazy("trace", "Comes from")
        RECORD = "record", pgettext_lazy("trace", "Shows the record")
        MATERIAL = "material", pgettext_lazy("trace", "Shows the material")
        PRODUCT = "product", pgettext_lazy("trace", "Is sold as")

    archive = models.ForeignKey(Archive, models.PROTECT, related_name="+", verbose_name=_("trace archive"))
    version = models.ForeignKey(ArchiveVersion, models.PROTECT, related_name="links", verbose_name=_("trace version"))
    target_type = models.CharField(_("target type"), max_length=64)
    target_id = models.BigIntegerField(_("target id"))
    relation_type = models.CharField(_("relation"), max_length=16, choices=Relation)

    scope = Archive.scope.through("archive")

    class Meta:
        db_table = "eb_farm_trace_link"
        verbose_name = _("trace link")
        verbose_name_plural = _("trace links")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["archive", "version", "target_type", "target_id", "relation_type"], name="uk_trace_link"
            )
        ]
        indexes = [models.Index(fields=["target_type", "target_id"], name="idx_trace_link_target")]

    def __str__(self) -> str:
        return f"{self.get_relation_type_display()} #{self.target_id}"
