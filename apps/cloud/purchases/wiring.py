from django.utils.translation import gettext_lazy as _

from apps.accounts.resets import BELONGINGS
from apps.cloud.purchases.holdings import has_holdings
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.cloud.purchases.policy import POLICY
from apps.cloud.purchases.shipping import freight, shipments
from apps.fulfillment.businesses import BUSINESSES
from apps.fulfillment.freight import paying
from apps.orders.models import BusinessType
from apps.orders.policies import POLICIES
from apps.wallets.models import Bill

POLICIES[BusinessType.CLOUD_PRIMARY] = POLICY
BUSINESSES[BusinessType.CLOUD_PRIMARY] = shipments.BUSINESS
bills = {"payment_bill": Bill.Type.CLOUD_FREIGHT, "refund_bill": Bill.Type.CLOUD_FREIGHT_REFUND}
paying.register(CloudFreightOrder, _("Freight payment"), freight.KIND, **bills)
BELONGINGS["holdings"] = has_holdings
