"""What the orders app is told about goods that are in fulfillments."""

from collections.abc import Sequence
from decimal import Decimal

from django.db.models import Q, QuerySet

from apps.core.commands import Context
from apps.core.types.money import ZERO
from apps.fulfillment.losses import settling
from apps.fulfillment.losses.queries import unsettled
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.sources import source_of
from apps.orders.goods import GoodsKeeper, GoodsStatus, Stage
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderLine
from apps.orders.refunding import usually_resalable

Status = Fulfillment.Status


class GoodsInDeliveries(GoodsKeeper):
    reads = ("fulfillments__packages",)

    def status(self, order: Order) -> GoodsStatus | None:
        """Of several deliveries, what most needs attention."""
        rows = list(order.fulfillments.all())
        if held := [row for row in rows if row.status == Status.AFTER_SALE]:
            return GoodsStatus.LOST if any(row.is_lost for row in held) else GoodsStatus.CAME_BACK
        for status in Fulfillment.WITH_BUYER:
            if any(row.status == status for row in rows):
                return GoodsStatus(status.value)
        if under_way := [row for row in rows if row.owed_qty]:
            if not any(row.waiting_qty for row in under_way):
                return GoodsStatus.SHIPPED
            begun = any(row.in_transit_qty or row.received_qty for row in under_way)
            return GoodsStatus.PARTLY_SHIPPED if begun else GoodsStatus.TO_SHIP
        if order.ships_itself:
            return None
        received = any(row.received_qty and not source_of(row).delivers_in_rounds for row in rows)
        return GoodsStatus.RECEIVED if received else None

    def orders_at(self, stage: str, user_id: int) -> QuerySet:
        stages = {
            Stage.TO_PAY: Q(status=Status.AWAITING_FREIGHT),
            Stage.TO_SHIP: Q(status__in=[Status.AWAITING_ADDRESS, *Fulfillment.TO_SHIP]),
            Stage.TO_RECEIVE: Q(in_transit_qty__gt=0),
        }
        return Fulfillment.objects.filter(stages[Stage(stage)], user=user_id).values("order")

    def units_lost(self, line: OrderLine) -> int:
        held = Fulfillment.objects.filter(order=line.order_id, status=Status.AFTER_SALE)
        return sum(
            int(lost.unrefunded)
            for row in held
            for lost in unsettled(row)
            if source_of(row).order_line(lost.item).pk == line.pk
        )

    def freight_of_lost(self, request: AfterSale) -> Decimal:
        refund_lines = list(request.lines.select_related("line"))
        for refund_line in refund_lines:
            refund_line.resalable_qty = usually_resalable(request, refund_line)
        return sum((settlement.freight for settlement in settling.settled_by(request, refund_lines)), ZERO)

    def refunding(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        settling.settle_with(ctx, request, refund_lines)
