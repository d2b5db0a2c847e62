from apps.overseas.resources.models.keys import ApiKey
from apps.overseas.resources.models.locations import Location, LocationType, OverseasWarehouse
from apps.overseas.resources.models.pallets import BatchItem, Pallet, PalletOperation, ResourceLock

__all__ = [
    "ApiKey",
    "BatchItem",
    "Location",
    "LocationType",
    "OverseasWarehouse",
    "Pallet",
    "PalletOperation",
    "ResourceLock",
]
