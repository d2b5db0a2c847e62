from apps.core.scopes.grants import SCOPE_ROOTS
from apps.places.models import Farm, PickupPoint, Plot, Warehouse, Zone

SCOPE_ROOTS.add("farm", Farm)
SCOPE_ROOTS.add("zone", Zone)
SCOPE_ROOTS.add("plot", Plot)
SCOPE_ROOTS.add("warehouse", Warehouse)
SCOPE_ROOTS.add("pickup_point", PickupPoint)
