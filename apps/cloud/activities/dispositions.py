"""Whether a sale can keep its promise to ship goods home or to hand them over."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from apps.catalog.freight import copy_template
from apps.catalog.models import FreightTemplate, Sku
from apps.cloud.activities.models import ActivityProduct, ActivitySku
from apps.core.types import snapshots
from apps.places.models import PlaceStatus


def open_points(product: ActivityProduct) -> list[dict[str, Any]]:
    """The points that can be chosen now. Reads all of them, so that a prefetch serves."""
    points = sorted(product.pickup_points.all(), key=lambda point: point.pk)
    return [point.describe() for point in points if point.status == PlaceStatus.ENABLED]


def problems(offer: ActivitySku, sku: Sku) -> Iterator[str]:
    """`sku` is the source that it would be published with."""
    product = offer.activity_product
    if product.supports_pickup and not open_points(product):
        yield _("%(offer)s: pickup is offered, but none of its pickup points is enabled.") % {"offer": offer}
    template = sku.product.freight_template
    if product.supports_shipping and template is None:
        yield _("%(offer)s: shipping is offered, but the product has no freight template.") % {"offer": offer}
    # What is left of an overdue pickup can be shipped too.
    if (product.supports_shipping or product.supports_pickup) and template and not sku.measure(template.charge_by):
        message = _(
            "%(offer)s: the goods may be shipped, but the SKU lacks what its freight is charged by: %(measure)s."
        )
        yield message % {"offer": offer, "measure": template.get_charge_by_display()}


def freight_terms(offer: ActivitySku, now: datetime) -> dict[str, Any]:
    """Buyers pay first and choose later, so the merchant's edits must not reach their freight."""
    sku = offer.source_value
    template = sku.product.freight_template
    terms = {
        "tariff": copy_template(template) if template else None,
        "per_unit": {name: sku.measure(name) or 0 for name in FreightTemplate.ChargeBy.values},
    }
    return snapshots.freeze(terms, source_version=sku.version, now=now)
