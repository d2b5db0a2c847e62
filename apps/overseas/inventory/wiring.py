from apps.overseas.inventory.queries import pallet_using
from apps.overseas.resources.commands import IN_USE_CHECKS

IN_USE_CHECKS["inventory"] = pallet_using
