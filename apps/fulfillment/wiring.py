from apps.core.scopes.grants import SCOPE_ROOTS
from apps.fulfillment.freight.harvest import HarvestFreightPurpose
from apps.fulfillment.models import Fulfillment, OutputFreightOrder
from apps.fulfillment.queries import waiting_at
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.places.commands import IN_USE_CHECKS

SCOPE_ROOTS.add("fulfillment", Fulfillment)
IN_USE_CHECKS["fulfillment"] = waiting_at
PAYMENT_PURPOSES.add(OutputFreightOrder.purpose, HarvestFreightPurpose())
