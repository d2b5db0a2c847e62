from typing import Any, Self

from django.db import models
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import RateField, StatusField
from apps.core.types.quantities import QuantityField, unit_field
from apps.farm.adoption.models import AdoptionAllocation, AdoptionOrder
from apps.farm.land.models import LandOrder, PlotOccupancy
from apps.farm.production.models.batches import ProductionBatch
from apps.farm.rights.models import Right
from apps.orders.models import BusinessType

# A right keeps its last allocation, and so its links, after its term.
SERVED = (*Right.OWED, Right.Status.COMPLETED)
# Business type -> a link's columns for the right and for its allocation.
COLUMNS: dict[str, tuple[str, str]] = {
    BusinessType.LAND: ("land_order", "plot_occupancy"),
    BusinessType.ADOPTION: ("adoption_order", "adoption_allocation"),
}


def _pointer(model: type[models.Model], related_name: str) -> Any:
    """Without a constraint, which would lock a right after its batch."""
    label = model._meta.verbose_name
    return models.ForeignKey(
        model, models.PROTECT, null=True, related_name=related_name, db_constraint=False, verbose_name=label
    )


class RightLink(Versioned):
    """A batch serves a buyer's right, through one allocation. The batch's lock guards it."""

    class Status(models.TextChoices):
        ACTIVE = "effective", _("In effect")
        ENDED = "released", _("No longer linked")

    production_batch = models.ForeignKey(
        ProductionBatch, models.PROTECT, related_name="links", verbose_name=_("production batch")
    )
    business_type = models.CharField(_("type"), max_length=32, choices=BusinessType)
    land_order = _pointer(LandOrder, "production_links")
    plot_occupancy = _pointer(PlotOccupancy, "+")
    adoption_order = _pointer(AdoptionOrder, "production_links")
    adoption_allocation = _pointer(AdoptionAllocation, "+")
    share_rate = RateField(_("share of the batch"))
    promised_qty = QuantityField(_("promised quantity"))
    promised_unit = unit_field(_("unit of delivery"))
    ended_at = models.DateTimeField(_("linked until"), null=True)
    status = StatusField(choices=Status, default=Status.ACTIVE)

    end = Transition([Status.ACTIVE], Status.ENDED)

    scope = ProductionBatch.scope.through("production_batch")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "eb_farm_production_right_link"
        verbose_name = _("right served by a batch")
        verbose_name_plural = _("rights served by batches")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["production_batch", "plot_occupancy"], name="uk_link_occupancy"),
            models.UniqueConstraint(fields=["production_batch", "adoption_allocation"], name="uk_link_adoption"),
        ]

    def __str__(self) -> str:
        return str(self.right)

    @classmethod
    def live(cls) -> QuerySet[Self]:
        """Those that hold now, even in the seconds before a replacement or release has reached them."""
        current = [
            Q(**{allocation: F(f"{right}__current_allocation"), f"{right}__status__in": SERVED})
            for right, allocation in COLUMNS.values()
        ]
        return cls._default_manager.filter(Q(*current, _connector=Q.OR), status=cls.Status.ACTIVE)

    @property
    def right(self) -> Any:
        return self.land_order or self.adoption_order

    @property
    def allocation(self) -> Any:
        return self.plot_occupancy or self.adoption_allocation
