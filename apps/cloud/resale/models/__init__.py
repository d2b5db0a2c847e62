from apps.cloud.resale.models.allocations import Allocation, RefundAllocation
from apps.cloud.resale.models.progress import Progress
from apps.cloud.resale.models.stocks import ResaleStock

__all__ = ["Allocation", "Progress", "RefundAllocation", "ResaleStock"]
