from apps.cloud.supply.commands.application import (
    apply_to_supply,
    approve_supply,
    edit_supply,
    reject_supply,
    submit_supply,
    withdraw_supply,
)
from apps.cloud.supply.commands.receiving import (
    cancel_remainder,
    dispatch_supply,
    inspect_delivery,
    reinspect,
    reserve_supply,
)

__all__ = [
    "apply_to_supply",
    "approve_supply",
    "cancel_remainder",
    "dispatch_supply",
    "edit_supply",
    "inspect_delivery",
    "reinspect",
    "reject_supply",
    "reserve_supply",
    "submit_supply",
    "withdraw_supply",
]
