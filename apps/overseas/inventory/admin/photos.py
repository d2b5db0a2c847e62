"""The photos of damage on a plan's page and a pallet's. One of a carton names it."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from apps.attachments.evidence.binding import bound_to, evidence_of
from apps.overseas.inventory.models import Carton, InboundPlan, StockPallet
from apps.overseas.inventory.models.stock import HOLDS_GOODS

# The latest, since a pallet is used for years.
SHOWN_OF_PALLET = 18


def _of_cartons(cartons: QuerySet[Carton]) -> QuerySet:
    code = Carton.objects.filter(pk=OuterRef("business_id")).values("carton_code")
    return bound_to(Carton, cartons.values("pk")).annotate(carton_code=Subquery(code))


def of_plan(plan: InboundPlan) -> list:
    return [*_of_cartons(plan.cartons.all()), *evidence_of(plan)]


def of_pallet(pallet: StockPallet) -> list:
    """With those of the cartons that were stacked on it, while it holds their SKU from their plan."""
    still_there = pallet.positions.filter(HOLDS_GOODS, plan=OuterRef("plan"), sku=OuterRef("sku"))
    cartons = Carton.objects.filter(Exists(still_there), pallet=pallet)
    return [*_of_cartons(cartons), *evidence_of(pallet).reverse()[:SHOWN_OF_PALLET]]
