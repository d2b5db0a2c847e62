from apps.farm.rights.models.allocations import Allocation
from apps.farm.rights.models.plans import Plan
from apps.farm.rights.models.refunds import RightRefund
from apps.farm.rights.models.rights import Right

__all__ = ["Allocation", "Plan", "Right", "RightRefund"]
