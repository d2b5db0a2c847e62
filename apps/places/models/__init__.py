from apps.places.models.base import Place, PlaceStatus
from apps.places.models.farms import Farm, Warehouse, WarehouseLocation
from apps.places.models.pickup_points import PickupPoint
from apps.places.models.plots import Plot, Zone

__all__ = ["Farm", "PickupPoint", "Place", "PlaceStatus", "Plot", "Warehouse", "WarehouseLocation", "Zone"]
