from apps.cloud.activities.models.activity import Activity, ActivityProduct, ActivitySku, SettlementMode
from apps.cloud.activities.models.batch import Batch, PoolBalance

__all__ = ["Activity", "ActivityProduct", "ActivitySku", "Batch", "PoolBalance", "SettlementMode"]
