from apps.core.commands import command
from apps.farm.adoption.models import AdoptionAllocation, AdoptionOrder
from apps.farm.rights.commands import allocations as shared

ALLOCATE = "adoption.allocate_adoptionorder"
RIGHT_AND_ASSET = ("right", *AdoptionAllocation.ASSETS)

reserve_asset = command("ADOPTION_ALLOCATION_RESERVE", perm=ALLOCATE, target=AdoptionOrder, **shared.RESERVE)(
    shared.reserve_asset
)
reserve_replacement = command("ADOPTION_ALLOCATION_REPLACE", perm=ALLOCATE, target=AdoptionOrder, **shared.REPLACE)(
    shared.reserve_replacement
)
withdraw_allocation = command("ADOPTION_ALLOCATION_WITHDRAW", perm=ALLOCATE, target=AdoptionOrder, **shared.WITHDRAW)(
    shared.withdraw_allocation
)
delay_output = command("ADOPTION_ORDER_DELAY", perm=ALLOCATE, target=AdoptionOrder, **shared.DELAY)(shared.delay_output)

confirm_allocation = command(
    "ADOPTION_ALLOCATION_CONFIRM", perm=ALLOCATE, target=AdoptionAllocation, parents=RIGHT_AND_ASSET, **shared.CONFIRM
)(shared.confirm_allocation)
release_reservation = command(
    "ADOPTION_ALLOCATION_RELEASE", perm=ALLOCATE, target=AdoptionAllocation, parents=RIGHT_AND_ASSET, **shared.RELEASE
)(shared.release_reservation)
freeze_allocation = command(
    "ADOPTION_ALLOCATION_FREEZE", perm=ALLOCATE, target=AdoptionAllocation, parents=RIGHT_AND_ASSET, **shared.FREEZE
)(shared.freeze_allocation)
unfreeze_allocation = command(
    "ADOPTION_ALLOCATION_UNFREEZE", perm=ALLOCATE, target=AdoptionAllocation, parents=RIGHT_AND_ASSET, **shared.UNFREEZE
)(shared.unfreeze_allocation)
