"""For tests that treat land and adoption alike: each function runs the command that suits its target."""

from apps.farm.adoption import commands as adoption
from apps.farm.land import commands as land


def _either(*commands):
    by_model = {command.target_model: command for command in commands}
    return lambda ctx, target, **inputs: by_model[type(target)](ctx, target, **inputs)


cancel = _either(land.cancel, adoption.cancel)
change_capacity = _either(land.change_capacity, adoption.change_capacity)
confirm_allocation = _either(land.confirm_allocation, adoption.confirm_allocation)
delay_output = _either(land.delay_output, adoption.delay_output)
end_early = _either(land.end_early, adoption.end_early)
end_early_for_buyer = _either(land.end_early_for_buyer, adoption.end_early_for_buyer)
freeze_allocation = _either(land.freeze_allocation, adoption.freeze_allocation)
give_up = _either(land.give_up, adoption.give_up)
publish_plan = _either(land.publish_plan, adoption.publish_plan)
release_reservation = _either(land.release_reservation, adoption.release_reservation)
reserve_asset = _either(land.reserve_asset, adoption.reserve_asset)
reserve_replacement = _either(land.reserve_replacement, adoption.reserve_replacement)
unfreeze_allocation = _either(land.unfreeze_allocation, adoption.unfreeze_allocation)
withdraw_allocation = _either(land.withdraw_allocation, adoption.withdraw_allocation)
withdraw_plan = _either(land.withdraw_plan, adoption.withdraw_plan)
