from apps.core.scopes.grants import SCOPE_ROOTS
from apps.farm.harvest.delivery import OUTPUT
from apps.farm.harvest.models import OutputBatch
from apps.farm.harvest.queries import output_using
from apps.farm.rights.kinds import right_models
from apps.fulfillment.businesses import BUSINESSES
from apps.places.commands import IN_USE_CHECKS

SCOPE_ROOTS.add("output_batch", OutputBatch)
IN_USE_CHECKS["harvest"] = output_using
BUSINESSES.update(dict.fromkeys(right_models(), OUTPUT))
