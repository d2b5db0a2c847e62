from datetime import datetime

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.attachments.models import Attachment
from apps.catalog.models import Material
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import KeyField, StatusField
from apps.trace.models.archives import Archive, ArchiveVersion


class ArchiveMaterial(Versioned):
    """A report or certificate. It is reviewed with the version that shows it, and never edited."""

    class Status(models.TextChoices):
        EFFECTIVE = "effective", pgettext_lazy("trace", "Valid")
        EXPIRED = "expired", _("Expired")
        VOID = "void", _("Void")

    archive = models.ForeignKey(Archive, models.PROTECT, related_name="materials", verbose_name=_("trace archive"))
    first_version = models.ForeignKey(
        ArchiveVersion, models.PROTECT, null=True, related_name="+", verbose_name=_("first published in")
    )
    material_type = models.CharField(_("type"), max_length=32, choices=Material.Type)
    material_no = models.CharField(_("document no."), max_length=64)
    attachment = models.ForeignKey(Attachment, models.PROTECT, related_name="+", verbose_name=_("file"))
    issuer = models.CharField(_("issued by"), max_length=100)
    effective_at = models.DateTimeField(_("valid from"))
    expire_at = models.DateTimeField(_("no longer valid from"), null=True)
    content_hash = KeyField(_("content hash"), max_length=64)
    reminded_at = models.DateTimeField(_("expiry reminder at"), null=True)
    status = StatusField(choices=Status, default=Status.EFFECTIVE)

    expire = Transition([Status.EFFECTIVE], Status.EXPIRED)
    void = Transition([Status.EFFECTIVE, Status.EXPIRED], Status.VOID)

    scope = Archive.scope.through("archive")
    lock_rank = Rank.CHILD
    frozen_fields = ("archive_id", "content_hash", *Material.frozen_fields[1:])

    class Meta:
        db_table = "eb_farm_trace_material"
        verbose_name = _("trace material")
        verbose_name_plural = _("trace materials")
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="trace_material_period", condition=Q(expire_at__isnull=True) | Q(expire_at__gt=F("effective_at"))
            )
        ]
        indexes = [models.Index(fields=["status", "expire_at", "id"], name="idx_trace_material_expiry")]

    def __str__(self) -> str:
        return f"{self.get_material_type_display()} {self.material_no}"

    @classmethod
    def in_force(cls, now: datetime) -> models.QuerySet["ArchiveMaterial"]:
        return cls.objects.filter(status=cls.Status.EFFECTIVE, effective_at__lte=now).exclude(expire_at__lte=now)

    def has_run_out(self, now: datetime) -> bool:
        return self.expire_at is not None and self.expire_at <= now
