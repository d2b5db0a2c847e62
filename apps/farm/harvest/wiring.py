from apps.core.scopes.grants import SCOPE_ROOTS
from apps.farm.harvest.delivery import OUTPUT
from apps.farm.harvest.in_use import StoredOutput
from apps.farm.harvest.models import OutputBatch
from apps.farm.rights.kinds import right_models
from apps.fulfillment.businesses import BUSINESSES
from apps.places.in_use import PLACE_USES

SCOPE_ROOTS.add("output_batch", OutputBatch)
PLACE_USES.add("harvest", StoredOutput())
BUSINESSES.update(dict.fromkeys(right_models(), OUTPUT))
