from apps.farm.harvest.commands.allocation import (
    allocate_output,
    cancel_allocation,
    cancel_stranded,
    sell_surplus,
    withdraw_surplus,
)
from apps.farm.harvest.commands.intake import correct_harvest, inspect_output, record_loss, report_harvest
from apps.farm.harvest.commands.keeping import close_output, expire_output, freeze_output, unfreeze_output
from apps.farm.harvest.commands.remedies import make_up_shortfall, report_shortfalls, reship_parcel, settle_shortfalls

__all__ = [
    "allocate_output",
    "cancel_allocation",
    "cancel_stranded",
    "close_output",
    "correct_harvest",
    "expire_output",
    "freeze_output",
    "inspect_output",
    "make_up_shortfall",
    "record_loss",
    "report_harvest",
    "report_shortfalls",
    "reship_parcel",
    "sell_surplus",
    "settle_shortfalls",
    "unfreeze_output",
    "withdraw_surplus",
]
