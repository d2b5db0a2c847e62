from apps.cloud.supply.queries import supply_using
from apps.places.commands import IN_USE_CHECKS

IN_USE_CHECKS["supply"] = supply_using
