from apps.catalog.sale_guards import SALE_GUARDS
from apps.cloud.resale.policy import ResalePolicy
from apps.cloud.resale.sale_guard import BatchesBeingResold
from apps.orders.models import BusinessType
from apps.orders.policies import ORDER_POLICIES

ORDER_POLICIES.add(BusinessType.CLOUD_RESALE, ResalePolicy())
SALE_GUARDS.add("resale", BatchesBeingResold())
