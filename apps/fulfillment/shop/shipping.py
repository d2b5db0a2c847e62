"""What the commands of a whole order do to its deliveries and parcels."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from django.db.models import QuerySet

from apps.core.commands import Context
from apps.core.types.quantities import NOTHING
from apps.fulfillment import addresses, labels, parcels
from apps.fulfillment.creation import open_fulfillments
from apps.fulfillment.handovers import handover_of
from apps.fulfillment.locks import lock_fulfillments
from apps.fulfillment.losses.queries import unsettled
from apps.fulfillment.models import Fulfillment, FulfillmentItem, Package
from apps.fulfillment.progress import reduce_fulfillment, unpack
from apps.fulfillment.shop import source
from apps.fulfillment.shop.opening import address_of, delivery_of
from apps.orders.carriers import carrier_of
from apps.orders.goods import units_lost
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderLine
from apps.orders.refunded_lots import refunded_units
from apps.orders.shipping import Label, Place, Shipment, Shipping, Taken
from apps.payments.handovers import Handover

Status = Fulfillment.Status


def _lock(ctx: Context, order: Order) -> list[Fulfillment]:
    return lock_fulfillments(ctx, Fulfillment.objects.filter(order=order))


def _lock_packages(ctx: Context, rows: Sequence[Fulfillment], status: str) -> list[Package]:
    by_id = {row.pk: row for row in rows}
    packages = ctx.lock(Package.objects.filter(fulfillment__in=by_id, status=status))
    for package in packages:
        package.fulfillment = by_id[package.fulfillment_id]
    return packages


def _receive_with(ctx: Context, order: Order, line_ids: set[int]) -> None:
    """The parcels that hold these lines: their buyer has shown that they have them."""
    for package in _lock_packages(ctx, _lock(ctx, order), Package.Status.SHIPPED):
        if package.items.filter(fulfillment_item__order_line__in=line_ids).exists():
            parcels.receive(ctx, package)


def _owed(items: QuerySet[FulfillmentItem]) -> Decimal:
    return sum((item.owed_qty for item in items.all()), NOTHING)


def _withdraw(ctx: Context, order: Order, items: QuerySet[FulfillmentItem], units: Decimal) -> None:
    """Up to `units` are no longer owed: lost ones first, then unsent ones, then those on their way."""
    if units <= 0:
        return
    rows = sorted(_lock(ctx, order), key=lambda row: (row.status != Status.AFTER_SALE, -row.pk))
    for in_transit_too in (False, True):
        for row in rows:
            for item in items.filter(fulfillment=row).order_by("-pk"):
                if taken := min(units, item.owed_qty if in_transit_too else item.waiting_qty):
                    reduce_fulfillment(ctx, row, taken, refunded=True, in_transit_too=in_transit_too, pk=item.pk)
                    units -= taken


class OrderShipping(Shipping):
    def shipment(self, order: Order) -> Shipment:
        rows = list(order.fulfillments.all())
        sent = [package for row in rows for package in row.packages.all() if package.shipped_at]
        moving = [package for package in sent if package.status == Package.Status.SHIPPED]
        latest = max(sent, key=lambda package: (package in moving, package.shipped_at, package.pk), default=None)
        deadlines = [package.receive_due_at for package in moving or sent]
        return Shipment(
            carrier=latest.carrier if latest else "",
            tracking_no=(latest and latest.tracking_no) or "",
            receipt_due_at=max(filter(None, deadlines), default=None) if all(deadlines) else None,
            parcels_on_their_way=len(moving),
            has_unsent=any(row.waiting_qty for row in rows),
            is_ready=any(row.status in Fulfillment.TO_SHIP for row in rows),
        )

    def units_unsent(self, line: OrderLine) -> int:
        waiting = sum(item.waiting_qty for item in FulfillmentItem.objects.filter(order_line=line))
        return int(waiting) - units_lost(line)

    def places(self, line: OrderLine) -> list[Place]:
        held = Fulfillment.objects.filter(order=line.order_id, status=Status.AFTER_SALE)
        lost = [each for row in held for each in unsettled(row)]
        by_lot = defaultdict(list)
        for item in FulfillmentItem.objects.filter(order_line=line).select_related("lot").order_by("pk"):
            by_lot[item.lot].append(item)
        places = []
        for lot, items in by_lot.items():
            missing = int(sum(each.unrefunded for each in lost if each.item in items))
            planned, waiting, owed = (
                int(sum(getattr(item, name) for item in items)) for name in ("planned_qty", "waiting_qty", "owed_qty")
            )
            places.append(Place(lot, planned, missing, waiting - missing, owed - waiting))
        return places

    def is_taken(self, order: Order, tracking_no: str) -> bool:
        return labels.of_other_buyers(order.user_id, tracking_no).exists()

    def handover(self, orders: Sequence[Order]) -> Handover | None:
        return handover_of(Fulfillment.objects.filter(order__in=orders))

    def open(self, ctx: Context, orders: Sequence[Order], taken: Sequence[Taken]) -> None:
        lines = list(OrderLine.objects.filter(order__in=orders).select_related("sku").order_by("pk"))
        open_fulfillments(ctx, [delivery_of(order, lines, taken, ctx.now) for order in orders])

    def send_again(self, ctx: Context, order: Order, taken: Sequence[Taken]) -> None:
        lines = list(order.lines.filter(sku__in=[each.sku_id for each in taken]).select_related("sku").order_by("pk"))
        ids = open_fulfillments(ctx, [delivery_of(order, lines, taken, ctx.now)])
        ctx.note_inserted(*Fulfillment.objects.filter(pk__in=ids))
        _receive_with(ctx, order, {line.pk for line in lines})
        source.follow(ctx, order)

    def redirect(self, ctx: Context, order: Order) -> None:
        for row in _lock(ctx, order):
            if row.waiting_qty:
                addresses.set_address(ctx, row, address_of(order))
                row.store(ctx)

    def ship(self, ctx: Context, order: Order, label: Label) -> None:
        rows = [row for row in _lock(ctx, order) if row.status in Fulfillment.TO_SHIP]
        carrier = carrier_of(label.carrier)
        for package in _lock_packages(ctx, rows, Package.Status.PACKED):
            unpack(ctx, package.fulfillment, package)
        for row in rows:
            package = parcels.pack(ctx, row)
            parcels.ship(
                ctx,
                package,
                carrier.code,
                label.tracking_no,
                carrier_name=carrier.name,
                shared_tracking=label.shared_tracking,
            )

    def relabel(self, ctx: Context, order: Order, label: Label) -> None:
        (package,) = _lock_packages(ctx, _lock(ctx, order), Package.Status.SHIPPED)
        carrier = carrier_of(label.carrier)
        labels.correct(
            ctx,
            package,
            carrier.code,
            label.tracking_no,
            carrier_name=carrier.name,
            shared_tracking=label.shared_tracking,
        )

    def receive(self, ctx: Context, order: Order) -> None:
        for package in _lock_packages(ctx, _lock(ctx, order), Package.Status.SHIPPED):
            parcels.receive(ctx, package)

    def lock(self, ctx: Context, order: Order) -> None:
        _lock_packages(ctx, _lock(ctx, order), Package.Status.SHIPPED)

    def withdraw(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        order, goods_back = request.order, request.kind == AfterSale.Kind.GOODS_BACK
        for refund_line in refund_lines:
            line = refund_line.line
            items = FulfillmentItem.objects.filter(order_line=line)
            # They were with the buyer, so the rest of the line is still to be sent, unless it came back too.
            if goods_back and any(item.waiting_qty for item in items.all()):
                _receive_with(ctx, order, {line.pk})
            for row in refund_line.lots.order_by("pk"):
                units, of_lot = Decimal(row.quantity), items.filter(lot=row.lot_id)
                if goods_back:
                    kept = sum(item.planned_qty for item in of_lot.all()) - refunded_units(line)[row.lot_id] - units
                    units = _owed(of_lot) - kept
                _withdraw(ctx, order, of_lot, units)
            # Such as goods that were sent again for the refunded ones.
            _withdraw(ctx, order, items, _owed(items) - line.kept_qty)

    def follow(self, ctx: Context, order: Order) -> None:
        source.follow(ctx, order)
