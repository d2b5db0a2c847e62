"""Finds an activity SKU's source again after the catalogue was edited."""

from datetime import datetime
from typing import Any

from apps.catalog.models import Sku
from apps.cloud.activities.models import ActivitySku
from apps.core.types import snapshots

Sync = ActivitySku.Sync
USABLE = (Sync.MATCHED, Sync.CHANGED)


def _describe(sku: Sku) -> dict[str, Any]:
    return {**sku.describe(), "unique": sku.unique}


def find_source(offer: ActivitySku) -> tuple[str, Sku | None]:
    """A disabled SKU may have been rebuilt: exactly one enabled SKU of the same variant then stands in for it."""
    enabled = list(
        Sku.objects.select_related("product__merchant").filter(product=offer.source_product_id, is_active=True)
    )
    candidates = [sku for sku in enabled if sku.pk == offer.source_value_id]
    candidates = candidates or [sku for sku in enabled if sku.variant_key == offer.source_sku_text]
    if not candidates:
        return Sync.MISSING, None
    sku = candidates[0]
    if (
        len(candidates) > 1
        or ActivitySku.objects.filter(activity=offer.activity_id, source_value=sku).exclude(pk=offer.pk).exists()
    ):
        return Sync.AMBIGUOUS, None
    if not sku.is_enabled or sku.product.unit_code != offer.supply.unit_code:
        return Sync.UNRESOLVED, None
    return (Sync.MATCHED if snapshots.digest(_describe(sku)) == offer.source_snapshot_hash else Sync.CHANGED), sku


def adopt_source(offer: ActivitySku, sku: Sku, now: datetime) -> None:
    offer.source_product_id, offer.source_value = sku.product_id, sku
    offer.source_unique, offer.source_sku_text = sku.unique, sku.variant_key[:255]
    offer.source_snapshot = snapshots.freeze(_describe(sku), source_version=sku.version, now=now)
    offer.source_snapshot_hash = offer.source_snapshot["snapshot_hash"]


def recheck(offer: ActivitySku, now: datetime) -> None:
    """A draft follows its source. Once published, a change is only a warning."""
    offer.source_sync_status, sku = find_source(offer)
    offer.source_checked_at = now
    if sku and offer.source_sync_status == Sync.CHANGED and offer.status in ActivitySku.EDITABLE:
        adopt_source(offer, sku, now)
