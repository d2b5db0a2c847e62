from django.utils.translation import gettext_lazy as _

from apps.core.admin.changes import OTHER_VALUES, AuditedValue
from apps.core.scopes.grants import SCOPE_ROOTS
from apps.fulfillment import repacking
from apps.fulfillment.freight.bill_subjects import HarvestFreightBills
from apps.fulfillment.freight.harvest import HarvestFreightPurpose
from apps.fulfillment.in_use import ActiveFulfillments
from apps.fulfillment.keeper import GoodsInDeliveries
from apps.fulfillment.models import Fulfillment, OutputFreightOrder
from apps.orders.goods import GOODS_KEEPERS
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.places.in_use import PLACE_USES
from apps.wallets.subjects import BILL_SUBJECTS

SCOPE_ROOTS.add("fulfillment", Fulfillment)
PLACE_USES.add("fulfillment", ActiveFulfillments())
GOODS_KEEPERS.add("fulfillment", GoodsInDeliveries())
PAYMENT_PURPOSES.add(OutputFreightOrder.purpose, HarvestFreightPurpose())
OTHER_VALUES.add(repacking.LOT, AuditedValue(_("Lot to send"), str))
OTHER_VALUES.add(repacking.PARCEL, AuditedValue(_("Unpacked, and not to be sent"), str))
BILL_SUBJECTS.add("harvest freight", HarvestFreightBills())
