from django.utils.translation import gettext_lazy as _

from apps.core.scopes.grants import SCOPE_ROOTS
from apps.fulfillment.freight import harvest, paying
from apps.fulfillment.in_use import ActiveFulfillments
from apps.fulfillment.models import Fulfillment, OutputFreightOrder
from apps.places.in_use import PLACE_USES
from apps.wallets.models import Bill

SCOPE_ROOTS.add("fulfillment", Fulfillment)
PLACE_USES.add("fulfillment", ActiveFulfillments())
bills = {"payment_bill": Bill.Type.OUTPUT_FREIGHT, "refund_bill": Bill.Type.OUTPUT_FREIGHT_REFUND}
paying.register(OutputFreightOrder, _("Harvest freight payment"), harvest.KIND, **bills)
