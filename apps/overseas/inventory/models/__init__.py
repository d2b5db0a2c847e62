from apps.overseas.inventory.models.counts import Count
from apps.overseas.inventory.models.flows import Flow
from apps.overseas.inventory.models.inbound import Carton, InboundPlan, PlanPallet, StockReceipt
from apps.overseas.inventory.models.loads import LoadPlan
from apps.overseas.inventory.models.moves import Move, RepairCase
from apps.overseas.inventory.models.outbound import OutboundLine, OutboundOrder, PickTask
from apps.overseas.inventory.models.stock import Customer, CustomerSku, Position, Reservation, SkuStock, StockPallet

__all__ = [
    "Carton",
    "Count",
    "Customer",
    "CustomerSku",
    "Flow",
    "InboundPlan",
    "LoadPlan",
    "Move",
    "OutboundLine",
    "OutboundOrder",
    "PickTask",
    "PlanPallet",
    "Position",
    "RepairCase",
    "Reservation",
    "SkuStock",
    "StockPallet",
    "StockReceipt",
]
