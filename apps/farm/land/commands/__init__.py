from apps.farm.land.commands.allocations import (
    confirm_allocation,
    delay_output,
    freeze_allocation,
    release_reservation,
    reserve_asset,
    reserve_replacement,
    unfreeze_allocation,
    withdraw_allocation,
)
from apps.farm.land.commands.crops import disable_crop, enable_crop, set_crop_picture
from apps.farm.land.commands.ordering import rent_land
from apps.farm.land.commands.plans import change_capacity, offer_crops, publish_plan, set_plan_cover, withdraw_plan
from apps.farm.land.commands.plots import resize_plot
from apps.farm.land.commands.refunds import (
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
    "disable_crop",
    "enable_crop",
    "end_early",
    "end_early_for_buyer",
    "freeze_allocation",
    "give_up",
    "give_up_for_buyer",
    "offer_crops",
    "publish_plan",
    "release_reservation",
    "rent_land",
    "reserve_asset",
    "reserve_replacement",
    "resize_plot",
    "set_crop_picture",
    "set_plan_cover",
    "unfreeze_allocation",
    "withdraw_allocation",
    "withdraw_plan",
]
