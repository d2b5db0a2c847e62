from apps.core.scopes.grants import SCOPE_ROOTS
from apps.overseas.resources.models import OverseasWarehouse

SCOPE_ROOTS.add("overseas_warehouse", OverseasWarehouse)
