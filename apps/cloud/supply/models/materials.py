from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.catalog.models import Material
from apps.cloud.supply.models.supplies import Supply
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import StatusField


class SupplyMaterial(Versioned):
    """A paper that an application rests on: a copy of one of its product's, or one handed in for it alone."""

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        VOID = "void", _("Void")

    TYPES = [("agreement", _("Supply or responsibility agreement")), *Material.Type.choices]
    PAPER = ("material_type", "material_no", "issuer", "attachment_id", "effective_at", "expire_at")

    supply = models.ForeignKey(Supply, models.PROTECT, related_name="materials", verbose_name=_("supply"))
    source_material = models.ForeignKey(
        Material, models.PROTECT, null=True, related_name="+", verbose_name=_("product material")
    )
    material_type = models.CharField(_("type"), max_length=32, choices=TYPES)
    material_no = models.CharField(_("document no."), max_length=64)
    issuer = models.CharField(_("issued by"), max_length=100)
    attachment = models.ForeignKey(Attachment, models.PROTECT, related_name="+", verbose_name=_("file"))
    effective_at = models.DateTimeField(_("valid from"))
    expire_at = models.DateTimeField(_("no longer valid from"), null=True)
    snapshot_version = models.PositiveIntegerField(_("version of the application"))
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW)

    LIVE = (Status.PENDING_REVIEW, Status.APPROVED)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    void = Transition(LIVE, Status.VOID)

    scope = Supply.scope.through("supply")
    lock_rank = Rank.CHILD
    frozen_fields = PAPER

    class Meta:
        db_table = "eb_farm_cloud_supply_material"
        verbose_name = _("supply material")
        verbose_name_plural = _("supply materials")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_material_type_display()} {self.material_no}"
