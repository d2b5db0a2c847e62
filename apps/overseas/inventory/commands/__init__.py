from apps.overseas.inventory.commands.counts import approve_count, count_position, reject_count
from apps.overseas.inventory.commands.damage import photograph_carton, photograph_pallet
from apps.overseas.inventory.commands.inbound import (
    cancel_plan,
    complete_plan,
    confirm_arrival,
    create_plan,
    reopen_plan,
)
from apps.overseas.inventory.commands.loads import (
    add_orders,
    cancel_load,
    create_load,
    dispatch_load,
    load_order,
    remove_from_load,
)
from apps.overseas.inventory.commands.moves import (
    move_by_pda,
    move_pallet,
    repair_pallet,
    report_misplaced,
    resume_move,
)
from apps.overseas.inventory.commands.outbound import allocate, cancel_order, create_order, dispatch, load
from apps.overseas.inventory.commands.picking import pick, short_pick, undo_pick
from apps.overseas.inventory.commands.stacking import add_pallet, post_pallet, scan_carton, undo_scan
from apps.overseas.inventory.commands.stock import (
    finish_relabelling,
    hold,
    import_opening_stock,
    merge,
    release_hold,
    split,
    start_relabelling,
)

__all__ = [
    "add_orders",
    "add_pallet",
    "allocate",
    "approve_count",
    "cancel_load",
    "cancel_order",
    "cancel_plan",
    "complete_plan",
    "confirm_arrival",
    "count_position",
    "create_load",
    "create_order",
    "create_plan",
    "dispatch",
    "dispatch_load",
    "finish_relabelling",
    "hold",
    "import_opening_stock",
    "load",
    "load_order",
    "merge",
    "move_by_pda",
    "move_pallet",
    "photograph_carton",
    "photograph_pallet",
    "pick",
    "post_pallet",
    "reject_count",
    "release_hold",
    "remove_from_load",
    "reopen_plan",
    "repair_pallet",
    "report_misplaced",
    "resume_move",
    "scan_carton",
    "short_pick",
    "split",
    "start_relabelling",
    "undo_pick",
    "undo_scan",
]
