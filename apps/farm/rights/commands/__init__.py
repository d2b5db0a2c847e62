from apps.farm.rights.commands.allocations import (
    confirm_allocation,
    delay_output,
    freeze_allocation,
    release_reservation,
    reserve_asset,
    reserve_replacement,
    unfreeze_allocation,
    withdraw_allocation,
)
from apps.farm.rights.commands.plans import change_capacity, publish_plan, set_plan_cover, withdraw_plan
from apps.farm.rights.commands.refunds import (
    cancel,
    cancel_for_buyer,
    end_early,
    end_early_for_buyer,
    give_up,
    give_up_for_buyer,
)

__all__ = [
    "cancel",
    "cancel_for_buyer",
    "change_capacity",
    "confirm_allocation",
    "delay_output",
    "end_early",
    "end_early_for_buyer",
    "freeze_allocation",
    "give_up",
    "give_up_for_buyer",
    "publish_plan",
    "release_reservation",
    "reserve_asset",
    "reserve_replacement",
    "set_plan_cover",
    "unfreeze_allocation",
    "withdraw_allocation",
    "withdraw_plan",
]
