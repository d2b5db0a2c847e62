from apps.accounts.resets import BELONGINGS
from apps.cloud.purchases.holdings import has_holdings
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.cloud.purchases.policy import POLICY
from apps.cloud.purchases.shipping.freight import FlashFreightPurpose
from apps.cloud.purchases.shipping.shipments import FlashPurchaseSource
from apps.fulfillment.sources import DELIVERY_SOURCES
from apps.orders.models import BusinessType
from apps.orders.policies import POLICIES
from apps.payments.purposes import PAYMENT_PURPOSES

POLICIES[BusinessType.CLOUD_PRIMARY] = POLICY
DELIVERY_SOURCES.add(BusinessType.CLOUD_PRIMARY, FlashPurchaseSource())
PAYMENT_PURPOSES.add(CloudFreightOrder.purpose, FlashFreightPurpose())
BELONGINGS["holdings"] = has_holdings
