from apps.cloud.payables.models.adjustments import Adjustment
from apps.cloud.payables.models.payables import Charge, Payable
from apps.cloud.payables.models.statements import Statement, StatementItem

__all__ = ["Adjustment", "Charge", "Payable", "Statement", "StatementItem"]
