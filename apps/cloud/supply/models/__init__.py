from apps.cloud.supply.models.acquisitions import Acquisition
from apps.cloud.supply.models.deliveries import Delivery, Inspection
from apps.cloud.supply.models.flows import InventoryFlow
from apps.cloud.supply.models.materials import SupplyMaterial
from apps.cloud.supply.models.returns import SupplyReturn
from apps.cloud.supply.models.supplies import Party, Supply

__all__ = [
    "Acquisition",
    "Delivery",
    "Inspection",
    "InventoryFlow",
    "Party",
    "Supply",
    "SupplyMaterial",
    "SupplyReturn",
]
