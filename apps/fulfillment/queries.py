from apps.core.errors import BusinessError
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.parcels import require_shippable
from apps.fulfillment.sources import source_of


def obstacle(fulfillment: Fulfillment) -> str:
    """Why its goods may not leave now, if anything. For showing: shipping checks again, under locks."""
    origins = [row for rows in source_of(fulfillment).origins(fulfillment) for row in rows]
    try:
        require_shippable(fulfillment, origins)
    except BusinessError as refusal:
        return refusal.message
    return ""
