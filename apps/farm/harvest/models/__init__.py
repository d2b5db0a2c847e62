from apps.farm.harvest.models.allocations import OutputAllocation, Shortfall
from apps.farm.harvest.models.output import OutputBatch, OutputFlow, Pool

__all__ = ["OutputAllocation", "OutputBatch", "OutputFlow", "Pool", "Shortfall"]
