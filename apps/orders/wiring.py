from apps.accounts.belongings import BELONGINGS
from apps.accounts.joining import DEALINGS
from apps.orders import paying
from apps.orders.belongings import OpenOrders
from apps.orders.bill_subjects import OrderBills
from apps.orders.dealings import Shopping
from apps.orders.models import BusinessType
from apps.orders.normal import ShopPolicy
from apps.orders.policies import ORDER_POLICIES
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.wallets.subjects import BILL_SUBJECTS

BELONGINGS.add("orders", OpenOrders())
ORDER_POLICIES.add(BusinessType.NORMAL, ShopPolicy())
PAYMENT_PURPOSES.add(paying.ORDER, paying.OrderPurpose())
DEALINGS.add("orders", Shopping())
BILL_SUBJECTS.add("orders", OrderBills())
