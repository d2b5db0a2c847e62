from apps.catalog.models import Sku
from apps.catalog.models.products import KEEP_ON_SALE
from apps.cloud.resale.policy import POLICY
from apps.cloud.resale.queries import reason_to_keep_on_sale
from apps.orders.models import BusinessType
from apps.orders.policies import POLICIES, SOLD_AS

POLICIES[BusinessType.CLOUD_RESALE] = POLICY
KEEP_ON_SALE["resale"] = reason_to_keep_on_sale
SOLD_AS[Sku.StockSource.CLOUD_ONLY] = BusinessType.CLOUD_RESALE
