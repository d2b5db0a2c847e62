from apps.cloud.purchases.models import freight, pickups, refund_impacts
from apps.cloud.purchases.models.holdings import EQUIVALENT_PLACES, Holding, equivalent_units
from apps.cloud.purchases.models.purchases import Purchase, UserQuota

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
