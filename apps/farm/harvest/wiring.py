from apps.core.scopes.grants import SCOPE_ROOTS
from apps.farm.harvest.delivery import HarvestSource
from apps.farm.harvest.models import OutputBatch
from apps.farm.harvest.queries import output_using
from apps.fulfillment.sources import DELIVERY_SOURCES
from apps.orders.models import BusinessType
from apps.places.commands import IN_USE_CHECKS

SCOPE_ROOTS.add("output_batch", OutputBatch)
IN_USE_CHECKS["harvest"] = output_using
DELIVERY_SOURCES.add(BusinessType.LAND, HarvestSource())
DELIVERY_SOURCES.add(BusinessType.ADOPTION, HarvestSource())
