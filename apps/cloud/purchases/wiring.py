from django.utils.translation import gettext_lazy as _

from apps.accounts.belongings import BELONGINGS
from apps.cloud.purchases.belongings import OpenHoldings
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.cloud.purchases.policy import FlashPolicy
from apps.cloud.purchases.shipping import freight, shipments
from apps.fulfillment.businesses import BUSINESSES
from apps.fulfillment.freight import paying
from apps.orders.models import BusinessType
from apps.orders.policies import ORDER_POLICIES
from apps.wallets.models import Bill

ORDER_POLICIES.add(BusinessType.CLOUD_PRIMARY, FlashPolicy())
BUSINESSES[BusinessType.CLOUD_PRIMARY] = shipments.BUSINESS
bills = {"payment_bill": Bill.Type.CLOUD_FREIGHT, "refund_bill": Bill.Type.CLOUD_FREIGHT_REFUND}
paying.register(CloudFreightOrder, _("Freight payment"), freight.KIND, **bills)
BELONGINGS.add("holdings", OpenHoldings())
