from apps.accounts.resets import BELONGINGS
from apps.catalog.models import Sku
from apps.orders import normal, paying
from apps.orders.models import BusinessType
from apps.orders.policies import POLICIES, SOLD_AS
from apps.orders.queries import has_open_orders
from apps.payments.purposes import PAYMENT_PURPOSES

BELONGINGS["orders"] = has_open_orders
POLICIES[BusinessType.NORMAL] = normal.POLICY
SOLD_AS[Sku.StockSource.NORMAL] = BusinessType.NORMAL
PAYMENT_PURPOSES.add(paying.ORDER, paying.OrderPurpose())
