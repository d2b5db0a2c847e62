from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Product
from apps.core.records import Rank, Versioned
from apps.farm.harvest.models import OutputBatch
from apps.trace.models.archives import Archive, ArchiveLink, target_kind


class PublicWarning(Versioned):
    """A recall, as the public reads it. It names goods, not archives, so an archive opened later shows it too."""

    output_batch = models.ForeignKey(
        OutputBatch, models.PROTECT, null=True, related_name="+", verbose_name=_("output batch")
    )
    product = models.ForeignKey(
        Product, models.PROTECT, null=True, db_constraint=False, related_name="+", verbose_name=_("product")
    )
    lot_no = models.CharField(_("lot no."), max_length=32)
    goods = models.CharField(_("goods"), max_length=255)
    message = models.TextField(_("what buyers are told"), max_length=500)
    lifted_at = models.DateTimeField(_("taken down at"), null=True)

    lock_rank = Rank.CHILD

    class Meta:
        db_table = "eb_farm_trace_warning"
        verbose_name = _("public warning")
        verbose_name_plural = _("public warnings")
        default_permissions = ()

    def __str__(self) -> str:
        return self.lot_no

    @classmethod
    def on(cls, archive: Archive) -> QuerySet["PublicWarning"]:
        """A production batch's page warns of each of its outputs."""
        links = ArchiveLink.objects.filter(archive=archive, version__published_at__isnull=False, **target_kind(Product))
        own = (
            Q(output_batch=archive.output_batch_id)
            if archive.output_batch_id
            else Q(output_batch__production_batch=archive.production_batch_id)
        )
        return cls.objects.filter(own | Q(product__in=links.values("target_id")), lifted_at=None).order_by("-pk")
