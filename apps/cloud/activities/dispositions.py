"""Whether a sale can keep its promise to ship goods home or to hand them over."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from apps.cloud.activities.models import ActivityProduct, ActivitySku
from apps.places.models import PlaceStatus


def open_points(product: ActivityProduct) -> list[dict[str, Any]]:
    """The points that can be chosen now. Reads all of them, so that a prefetch serves."""
    points = sorted(product.pickup_points.all(), key=lambda point: point.pk)
    return [point.describe() for point in points if point.status == PlaceStatus.ENABLED]


def problems(offer: ActivitySku) -> Iterator[str]:
    product, sku = offer.activity_product, offer.source_value
    if product.supports_pickup and not open_points(product):
        yield _("%(offer)s: pickup is offered, but none of its pickup points is enabled.") % {"offer": offer}
    if not product.supports_shipping:
        return
    template = sku.product.freight_template
    if template is None:
        yield _("%(offer)s: shipping is offered, but the product has no freight template.") % {"offer": offer}
    elif not sku.measure(template.charge_by):
        message = _("%(offer)s: shipping is offered, but the SKU lacks what its freight is charged by: %(measure)s.")
        yield message % {"offer": offer, "measure": template.get_charge_by_display()}
