"""The one place where a fulfillment's quantities change, and its status with them. The fulfillment is locked."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from decimal import Decimal

from django.db.models import Min
from django.utils.translation import gettext as _

from apps.catalog.models import Lot
from apps.core import errors
from apps.core.background.marks import mark
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import Transition, store_all
from apps.fulfillment import repacking
from apps.fulfillment.models import Fulfillment, FulfillmentItem, Package
from apps.fulfillment.models.freight import FREIGHT_TO_REFUND, OutputFreightOrder
from apps.fulfillment.sources import ItemQuantity

Status = Fulfillment.Status
RECEIPT_WARNING = timedelta(days=1)


def count(ctx: Context, fulfillment: Fulfillment, quantities: Sequence[ItemQuantity], **signs: int) -> None:
    """Add each quantity to the named counters, or with -1 take it off. `settle` then stores the fulfillment."""
    for item, quantity in quantities:
        for row in (item, fulfillment):
            for column, sign in signs.items():
                setattr(row, column, getattr(row, column) + sign * quantity)
    store_all(ctx, [item for item, _quantity in quantities])


def spread(
    items: Iterable[FulfillmentItem], quantity: Decimal, room: Callable[[FulfillmentItem], Decimal]
) -> list[ItemQuantity]:
    """As much of `quantity` as the items have room for, each in turn."""
    quantities = []
    for item in items:
        if taken := min(quantity, room(item)):
            quantities.append(ItemQuantity(item, taken))
            quantity -= taken
    return quantities


def contents(package: Package) -> list[ItemQuantity]:
    rows = package.items.select_related("fulfillment_item__lot").order_by("pk")
    return [ItemQuantity(row.fulfillment_item, row.quantity) for row in rows]


def require_quantity(fulfillment: Fulfillment, quantity: Decimal, most: Decimal) -> None:
    if quantity <= 0 or quantity != round(quantity, 3):
        raise errors.invalid(_("The quantity must be above zero, with at most three decimals."))
    if fulfillment.whole_units and quantity % 1:
        raise errors.invalid(_("These goods are counted in whole units."))
    if quantity > most:
        message = _("%(record)s has %(most)s left for this, not %(quantity)s.")
        values = {"record": fulfillment, "most": fulfillment.measure(most), "quantity": fulfillment.measure(quantity)}
        raise BusinessError("QUANTITY_EXCEEDED", message % values)


def unpack(ctx: Context, fulfillment: Fulfillment, package: Package) -> None:
    count(ctx, fulfillment, contents(package), packed_qty=-1)
    package.unpack(ctx)


def _unpack_excess(ctx: Context, fulfillment: Fulfillment) -> None:
    """The parcels that hold more of an item than is still to be sent."""
    for package in fulfillment.packages.filter(status=Package.Status.PACKED).order_by("-pk"):
        if any(item.unpacked_qty < 0 for item, _quantity in contents(package)):
            unpack(ctx, fulfillment, package)
            repacking.note_unpacked(ctx, fulfillment, package)


def move_to_lot(
    ctx: Context, fulfillment: Fulfillment, item: FulfillmentItem, lot: Lot, quantity: Decimal
) -> FulfillmentItem:
    """Unsent goods of an order line. The old item stays even if it is empty, since unpacked parcels may name it."""
    same = {name: getattr(item, name) for name in ("goods_name", "unit_code", "unit_name", "unit_weight_kg")}
    other, _created = fulfillment.items.get_or_create(
        order_line_id=item.order_line_id, lot=lot, defaults={**same, "lot_no": lot.lot_no, "planned_qty": Decimal()}
    )
    count(ctx, fulfillment, [ItemQuantity(item, -quantity), ItemQuantity(other, quantity)], planned_qty=1)
    repacking.note_lot_changed(ctx, fulfillment, item.lot, lot)
    _unpack_excess(ctx, fulfillment)
    fulfillment.store(ctx)
    return other


def reduce_fulfillment(
    ctx: Context,
    fulfillment: Fulfillment,
    quantity: Decimal | int,
    *,
    refunded: bool,
    in_transit_too: bool = False,
    **of_item: int | None,
) -> list[ItemQuantity]:
    """Take goods out that have not left, or with `in_transit_too` not arrived. With nothing left it is cancelled.

    `of_item` narrows it to an `output_allocation_id`, or to one item's `pk`.
    The delivery source is not told: it asked for this, and keeps its own counters by the quantities that it gets back.
    """
    rows = fulfillment.items.filter(**{column: pk for column, pk in of_item.items() if pk}).order_by("-pk")

    def room(item: FulfillmentItem) -> Decimal:
        return item.owed_qty if in_transit_too else item.waiting_qty

    items, quantity = list(rows), Decimal(quantity)
    require_quantity(fulfillment, quantity, sum(map(room, items), Decimal()))
    quantities = spread(items, quantity, room)
    count(ctx, fulfillment, quantities, **{"refunded_qty" if refunded else "cancelled_qty": 1})
    _unpack_excess(ctx, fulfillment)
    settle(ctx, fulfillment)
    # Read again, since unpacking may have changed them.
    current = fulfillment.items.in_bulk()
    return [ItemQuantity(current[item.pk], taken) for item, taken in quantities]


def release(ctx: Context, fulfillment: Fulfillment) -> None:
    """Hand one that waited for its buyer or for staff to the warehouse."""
    settle(ctx, fulfillment, resume=True)
    ctx.emit("fulfillment.ready", fulfillment, occasion=str(fulfillment.version))


def settle(ctx: Context, fulfillment: Fulfillment, *, resume: bool = False) -> None:
    """Store it, in the status that its quantities call for. One that waits for a person waits on, unless `resume`."""
    if fulfillment.waiting_qty and fulfillment.status in Fulfillment.WITH_BUYER and not resume:
        fulfillment.store(ctx)
        return
    on_the_way = fulfillment.packages.filter(status=Package.Status.SHIPPED)
    due_at = on_the_way.aggregate(first=Min("receive_due_at"))["first"]
    if due_at is None or due_at != fulfillment.receive_due_at:
        fulfillment.next_reminder_at = due_at - RECEIPT_WARNING if due_at else None
    fulfillment.receive_due_at, fulfillment.overdue_at = due_at, None

    transition = _transition(fulfillment)
    held = fulfillment.status == Status.AFTER_SALE and fulfillment.waiting_qty and not resume
    # A recalled parcel is taken back even from a delivery that is over.
    if held or fulfillment.status in (transition.target, Status.COMPLETED):
        fulfillment.store(ctx)
        return
    if transition is Fulfillment.receive:
        fulfillment.received_at = ctx.now
        fulfillment.after_sale_ends_at = ctx.now + timedelta(days=fulfillment.after_sale_days)
    transition.take(fulfillment, ctx)
    if transition is Fulfillment.cancel and OutputFreightOrder.objects.filter(fulfillment=fulfillment).exists():
        mark(FREIGHT_TO_REFUND, [fulfillment.pk], ctx.now)
    if transition in (Fulfillment.receive, Fulfillment.complete, Fulfillment.cancel):
        ctx.emit(f"fulfillment.{transition.target}", fulfillment)


def _transition(fulfillment: Fulfillment) -> Transition:
    if fulfillment.waiting_qty:
        return Fulfillment.ship_part if fulfillment.in_transit_qty or fulfillment.received_qty else Fulfillment.release
    if fulfillment.in_transit_qty:
        return Fulfillment.ship
    if fulfillment.received_qty:
        return Fulfillment.receive
    return Fulfillment.complete if fulfillment.shipped_qty else Fulfillment.cancel
