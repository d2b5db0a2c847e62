from apps.cloud.purchases.models import freight, pickups, refund_impacts
from apps.cloud.purchases.models.purchases import EQUIVALENT_PLACES, Holding, Purchase, UserQuota, equivalent_units

__all__ = [
    "EQUIVALENT_PLACES",
    "Holding",
    "Purchase",
    "UserQuota",
    "equivalent_units",
    "freight",
    "pickups",
    "refund_impacts",
]
