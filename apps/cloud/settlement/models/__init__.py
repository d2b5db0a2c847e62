from apps.cloud.settlement.models.buybacks import Buyback
from apps.cloud.settlement.models.costs import OperatingCost
from apps.cloud.settlement.models.ledger import LedgerRow

__all__ = ["Buyback", "LedgerRow", "OperatingCost"]
