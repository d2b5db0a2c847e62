from django.db.models import Exists, F, OuterRef, Q

from apps.catalog.models import StockFlow
from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.fulfillment.models import Fulfillment, FulfillmentItem
from apps.orders.models import SHIP_THEMSELVES, AfterSale, BusinessType, Order, OrderLine

ITEMS = FulfillmentItem.objects.filter(order_line__isnull=False)
Status = Order.Status
# The columns behind `owed_qty`.
OWED = "planned_qty received_qty refunded_qty cancelled_qty"
FOR_AN_ORDER = (StockFlow.Type.ORDER_PLACED, StockFlow.Type.SENT_AGAIN, StockFlow.Type.LOT_CHANGED)


@invariant
def paid_lines_are_delivered_once_and_never_after_their_refund() -> Problems:
    lines = OrderLine.objects.filter(order__business_type__in=SHIP_THEMSELVES)
    for page in scan(lines, "quantity refunded_qty order__paid_at"):
        items = page.grouped(ITEMS, "order_line_id", f"{OWED} fulfillment__sequence_no")
        for line in page:
            planned = sum(item.planned_qty for item in items[line.pk] if item.fulfillment__sequence_no == 1)
            if planned != (line.quantity if line.order__paid_at else 0):
                yield line, f"its first delivery is for {planned}"
            if (owed := sum(int(item.owed_qty) for item in items[line.pk])) > line.kept_qty:
                yield line, f"{owed} are still to be delivered, but only {line.kept_qty} are paid for"


@invariant
def orders_follow_their_parcels() -> Problems:
    paid = Order.objects.filter(business_type__in=SHIP_THEMSELVES, paid_at__isnull=False)
    parcels = Fulfillment.objects.filter(business_type__in=SHIP_THEMSELVES)
    for page in scan(paid, "status shipped_at after_sale_ends_at receiver_name receiver_address"):
        columns = f"{OWED} shipped_qty in_transit_qty receiver_name receiver_address"
        deliveries = page.grouped(parcels, "order_id", columns)
        for order in page:
            rows = deliveries[order.pk]
            if bool(order.shipped_at) != any(row.shipped_qty for row in rows):
                yield order, "it and its parcels disagree on whether it was shipped"
            is_owed = any(row.owed_qty for row in rows)
            under_way = order.status in (Status.PENDING_SHIPMENT, Status.SHIPPED)
            if is_owed != (under_way or (order.status == Status.RECEIVED and not order.after_sale_ends_at)):
                yield order, f"is {order.status}, but its buyer is owed {'goods' if is_owed else 'nothing'}"
            for row in rows:
                if row.waiting_qty:
                    yield from compare(row, receiver_name=order.receiver_name, receiver_address=order.receiver_address)


@invariant
def goods_sent_again_left_the_stock() -> Problems:
    again = ITEMS.filter(fulfillment__sequence_no__gt=1)
    flows = StockFlow.objects.filter(flow_type=StockFlow.Type.SENT_AGAIN)
    requests = AfterSale.objects.filter(status=AfterSale.Status.SENT_AGAIN)
    for request in walk(requests.filter(~Exists(again.filter(fulfillment__order=OuterRef("order"))))):
        yield request, "nothing was sent again"
    if not (again.exists() or flows.exists()):
        return
    concerned = Q(pk__in=again.values("fulfillment__order")) | Q(order_no__in=flows.values("business_no"))
    for page in scan(Order.objects.filter(concerned), "order_no"):
        orders = {order.order_no: order for order in page}
        planned = page.totals(again, "planned_qty", "fulfillment__order__order_no", "order_line__sku", by="order_no")
        taken = page.totals(flows, "change_qty", "business_no", "sku", by="order_no")
        for key in {*planned, *taken}:
            if key[0] in orders and planned[key] != -taken[key]:
                yield orders[key[0]], f"{planned[key]} were sent again, but {-taken[key]} left the stock"
    for flow in walk(flows.filter(~Exists(Order.objects.filter(order_no=OuterRef("business_no"))))):
        yield flow, "was sent again for no order"


@invariant
def deliveries_hold_the_lots_that_their_orders_took() -> Problems:
    flows = StockFlow.objects.filter(flow_type__in=FOR_AN_ORDER, lot__isnull=False)
    for page in scan(Order.objects.filter(business_type=BusinessType.NORMAL, paid_at__isnull=False), "order_no"):
        paid = {order.order_no: order for order in page}
        keys = ("fulfillment__order__order_no", "order_line__sku", "lot")
        planned = page.totals(ITEMS, "planned_qty", *keys, by="order_no")
        taken = page.totals(flows, -F("change_qty"), "business_no", "sku", "lot", by="order_no")
        for key in planned | taken:
            if key[0] in paid and planned[key] != taken[key]:
                yield paid[key[0]], f"took {taken[key]} of a lot, but delivers {planned[key]} of it"
