from apps.cloud.activities.models.activity import Activity, ActivityProduct
from apps.cloud.activities.models.batch import Batch, PoolBalance
from apps.cloud.activities.models.offers import ActivitySku, SettlementMode

__all__ = ["Activity", "ActivityProduct", "ActivitySku", "Batch", "PoolBalance", "SettlementMode"]
