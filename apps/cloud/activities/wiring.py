from apps.cloud.activities.models import Activity
from apps.cloud.activities.queries import batch_using
from apps.core.scopes.grants import SCOPE_ROOTS
from apps.places.commands import IN_USE_CHECKS

SCOPE_ROOTS.add("activity", Activity)
IN_USE_CHECKS["batch"] = batch_using
