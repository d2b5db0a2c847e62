from apps.cloud.payables.models.adjustments import Adjustment
from apps.cloud.payables.models.payables import Charge, Deduction, Payable
from apps.cloud.payables.models.statements import Statement, StatementItem

__all__ = ["Adjustment", "Charge", "Deduction", "Payable", "Statement", "StatementItem"]
