from apps.core.scopes.grants import SCOPE_ROOTS
from apps.farm.production.models import ProductionBatch, Task
from apps.farm.production.queries import work_at
from apps.places.commands import IN_USE_CHECKS

IN_USE_CHECKS["production"] = work_at
SCOPE_ROOTS.add("production_batch", ProductionBatch)
SCOPE_ROOTS.add("task", Task)
