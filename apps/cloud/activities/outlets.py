"""The two platform SKUs that a batch needs: one resells it, the other takes what is bought back."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.catalog.models import Sku
from apps.cloud.activities.models import ActivitySku, Batch
from apps.cloud.supply.platform_skus import create_platform_sku, platform_skus
from apps.core.types.money import require_money

RESALE, BUYBACK = Sku.StockSource.CLOUD_ONLY, Sku.StockSource.NORMAL


class Outlets(NamedTuple):
    """A SKU that is left out is created, at `price`."""

    resale_sku: Sku | None = None
    buyback_sku: Sku | None = None
    price: Decimal | None = None

    def resale_price(self, offer: ActivitySku) -> Decimal:
        return self.resale_sku.price if self.resale_sku else self.price or Decimal(offer.source_snapshot["price"])


def candidates(offer: ActivitySku, stock_source: str) -> QuerySet[Sku]:
    return platform_skus(offer.source_snapshot["unit_code"], stock_source)


def suggest(offer: ActivitySku) -> Outlets:
    """The SKUs that these goods used last time, so that their batches sell as one."""
    earlier = Batch.objects.filter(source_value=offer.source_value_id).order_by("-pk").first()
    if earlier is None:
        return Outlets()
    return Outlets(
        candidates(offer, RESALE).filter(pk=earlier.resale_sku_id).first(),
        candidates(offer, BUYBACK).filter(pk=earlier.buyback_sku_id).first(),
    )


def problems(offer: ActivitySku, outlets: Outlets) -> Iterator[str]:
    for sku, stock_source in ((outlets.resale_sku, RESALE), (outlets.buyback_sku, BUYBACK)):
        if sku and not candidates(offer, stock_source).filter(pk=sku.pk).exists():
            message = _("%(offer)s: %(sku)s must be an enabled platform SKU of the right kind, in the same unit.")
            yield message % {"offer": offer, "sku": sku}


def sells_other_goods(offer: ActivitySku, outlets: Outlets) -> bool:
    """Batches of one resale SKU fill each other's orders, so they must be the same goods.

    A person confirms that once, when a source SKU first joins it.
    """
    if outlets.resale_sku is None:
        return False
    sold = set(Batch.objects.filter(resale_sku=outlets.resale_sku).values_list("source_value", flat=True).distinct())
    return bool(sold) and offer.source_value_id not in sold


def provide(offer: ActivitySku, outlets: Outlets) -> tuple[Sku, Sku]:
    price = require_money(outlets.resale_price(offer))
    return (
        outlets.resale_sku or _create(offer, RESALE, price, ""),
        outlets.buyback_sku or _create(offer, BUYBACK, price, _(" (bought back)")),
    )


def _create(offer: ActivitySku, stock_source: str, price: Decimal, suffix: str) -> Sku:
    return create_platform_sku(offer.source_snapshot, offer.source_product, price, suffix, stock_source)
