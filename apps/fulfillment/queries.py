from apps.core.errors import BusinessError
from apps.fulfillment.businesses import BUSINESSES
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.parcels import require_shippable


def obstacle(fulfillment: Fulfillment) -> str:
    """Why its goods may not leave now, if anything. For showing: shipping checks again, under locks."""
    origins = [row for rows in BUSINESSES[fulfillment.business_type].origins(fulfillment) for row in rows]
    try:
        require_shippable(fulfillment, origins)
    except BusinessError as refusal:
        return refusal.message
    return ""
