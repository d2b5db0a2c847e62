from django.utils.translation import gettext_lazy as _

from apps.core.scopes.grants import SCOPE_ROOTS
from apps.fulfillment.freight import harvest, paying
from apps.fulfillment.models import Fulfillment, OutputFreightOrder
from apps.fulfillment.queries import waiting_at
from apps.places.commands import IN_USE_CHECKS
from apps.wallets.models import Bill

SCOPE_ROOTS.add("fulfillment", Fulfillment)
IN_USE_CHECKS["fulfillment"] = waiting_at
bills = {"payment_bill": Bill.Type.OUTPUT_FREIGHT, "refund_bill": Bill.Type.OUTPUT_FREIGHT_REFUND}
paying.register(OutputFreightOrder, _("Harvest freight payment"), harvest.KIND, **bills)
