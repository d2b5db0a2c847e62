from apps.core.commands import command
from apps.farm.land.models import LandOrder, PlotOccupancy
from apps.farm.rights.commands import allocations as shared

ALLOCATE = "land.allocate_landorder"
RIGHT_AND_ASSET = ("right", *PlotOccupancy.ASSETS)

reserve_asset = command("LAND_ALLOCATION_RESERVE", perm=ALLOCATE, target=LandOrder, **shared.RESERVE)(
    shared.reserve_asset
)
reserve_replacement = command("LAND_ALLOCATION_REPLACE", perm=ALLOCATE, target=LandOrder, **shared.REPLACE)(
    shared.reserve_replacement
)
withdraw_allocation = command("LAND_ALLOCATION_WITHDRAW", perm=ALLOCATE, target=LandOrder, **shared.WITHDRAW)(
    shared.withdraw_allocation
)
delay_output = command("LAND_ORDER_DELAY", perm=ALLOCATE, target=LandOrder, **shared.DELAY)(shared.delay_output)

confirm_allocation = command(
    "LAND_ALLOCATION_CONFIRM", perm=ALLOCATE, target=PlotOccupancy, parents=RIGHT_AND_ASSET, **shared.CONFIRM
)(shared.confirm_allocation)
release_reservation = command(
    "LAND_ALLOCATION_RELEASE", perm=ALLOCATE, target=PlotOccupancy, parents=RIGHT_AND_ASSET, **shared.RELEASE
)(shared.release_reservation)
freeze_allocation = command(
    "LAND_ALLOCATION_FREEZE", perm=ALLOCATE, target=PlotOccupancy, parents=RIGHT_AND_ASSET, **shared.FREEZE
)(shared.freeze_allocation)
unfreeze_allocation = command(
    "LAND_ALLOCATION_UNFREEZE", perm=ALLOCATE, target=PlotOccupancy, parents=RIGHT_AND_ASSET, **shared.UNFREEZE
)(shared.unfreeze_allocation)
