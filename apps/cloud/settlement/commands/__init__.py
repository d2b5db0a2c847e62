from apps.cloud.settlement.commands.buyback_execution import execute_buybacks, record_execution_failure
from apps.cloud.settlement.commands.buyback_review import (
    approve_buyback,
    approve_buybacks,
    freeze_buyback,
    recalculate_buyback,
    reject_buyback,
    unfreeze_buyback,
)
from apps.cloud.settlement.commands.ledger_review import (
    approve_ledger_row,
    refuse_ledger_row,
    void_ledger_row,
)
from apps.cloud.settlement.commands.nodes import settle_finally, settle_milestones
from apps.cloud.settlement.commands.posting import post_ledger_rows

__all__ = [
    "approve_buyback",
    "approve_buybacks",
    "approve_ledger_row",
    "execute_buybacks",
    "freeze_buyback",
    "post_ledger_rows",
    "recalculate_buyback",
    "record_execution_failure",
    "refuse_ledger_row",
    "reject_buyback",
    "settle_finally",
    "settle_milestones",
    "unfreeze_buyback",
    "void_ledger_row",
]
