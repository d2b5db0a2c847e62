from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.overseas.inventory import forms, ledger, queries
from apps.overseas.inventory.commands.outbound import SHIP
from apps.overseas.inventory.models import Flow, OutboundOrder, PickTask
from apps.overseas.inventory.reconciliation import reconcile

ON_TASK: dict[str, Any] = {"perm": SHIP, "parents": ("order", "pallet", "position")}


def _store_progress(ctx: Context, task: PickTask) -> None:
    task.picked_from = task.pallet.warehouse_location_code
    task.store(ctx) if task.open_qty else task.finish(ctx)
    if not task.order.tasks.filter(status=PickTask.Status.PENDING).exists():
        task.order.finish_picking(ctx)


@command(
    "OS_PICK",
    label=_("Pick"),
    form=forms.PickForm,
    states=PickTask.finish.sources,
    precheck=lambda ctx, task, **inputs: reconcile(ctx, [task.pallet_id]),
    usual=True,
    **ON_TASK,
)
def pick(ctx: Context, task: PickTask, *, pallet_code: str, quantity: int) -> None:
    if pallet_code != task.pallet.pallet_code:
        message = _("That is the wrong pallet. Go to %(pallet)s in %(location)s.")
        raise BusinessError("WRONG_PALLET", message % {"pallet": task.pallet, "location": task.location_code})
    if not 0 < quantity <= task.open_qty:
        raise errors.invalid(_("Pick from 1 to the %(left)s still wanted.") % {"left": task.open_qty})
    ledger.require(queries.outbound_block, task.pallet)
    ledger.move_position_stock(
        ctx, task.position, Flow.Type.PICK, task.order.order_no, allocated=-quantity, picked=quantity
    )
    task.picked_qty += quantity
    _store_progress(ctx, task)


@command(
    "OS_PICK_SHORT",
    label=_("The rest is not there"),
    form=ReasonForm,
    hint=_("The missing units go on hold until a count settles them. Allocate again, or ship the order short."),
    states=PickTask.finish.sources,
    **ON_TASK,
)
def short_pick(ctx: Context, task: PickTask, *, reason: str) -> None:
    units = task.open_qty
    changes = {"allocated": -units, "hold": units, "missing": units}
    ledger.move_position_stock(ctx, task.position, Flow.Type.SHORT_PICK, task.order.order_no, **changes)
    task.short_qty += units
    task.order.short_qty += units
    task.order.store(ctx)
    _store_progress(ctx, task)


@command(
    "OS_PICK_UNDO",
    label=_("Undo the pick"),
    form=RemarkForm,
    hint=_("Put the goods back on their pallet, from the vehicle too if they were loaded."),
    states=PickTask.reopen.sources,
    when=lambda task: task.picked_qty > 0,
    **ON_TASK,
)
def undo_pick(ctx: Context, task: PickTask, *, remark: str = "") -> None:
    units, task.picked_qty = task.picked_qty, 0
    ledger.move_position_stock(
        ctx, task.position, Flow.Type.UNDO_PICK, task.order.order_no, picked=-units, allocated=units
    )
    task.reopen(ctx)
    if task.order.status != OutboundOrder.Status.PICKING:
        task.order.start_picking(ctx)
