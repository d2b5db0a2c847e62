from collections.abc import Iterable

from django.db.models import F, Q

from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.fulfillment.freight.statuses import CLOSE_STATUS, refund_summary
from apps.fulfillment.models import FreightOrder, Fulfillment, FulfillmentItem, OutputFreightOrder, Package, PackageItem
from apps.payments.models import Payment

Status, Sent = Fulfillment.Status, Package.Status
STAGES = (Sent.PACKED, Sent.SHIPPED, Sent.RECEIVED, Sent.RETURNED)
ENDED = (Status.RECEIVED, Status.COMPLETED, Status.CANCELLED)
COUNTERS = [field.name for field in FulfillmentItem._meta.concrete_fields if field.name.endswith("_qty")]


@invariant
def fulfillment_items_equal_their_packages() -> Problems:
    for page in scan(FulfillmentItem.objects.all(), " ".join(COUNTERS)):
        held = page.totals(PackageItem.objects.all(), "quantity", "fulfillment_item", "package__status")
        for item in page:
            packed, on_the_way, arrived, back = (held.get((item.pk, status), 0) for status in STAGES)
            shipped = on_the_way + arrived + back
            yield from compare(
                item, packed_qty=packed, in_transit_qty=on_the_way, returned_qty=back, shipped_qty=shipped
            )
            # What was refunded on its way may still have arrived.
            if not arrived - item.refunded_qty <= item.received_qty <= arrived:
                yield item, f"received_qty is {item.received_qty}, but its packages brought {arrived}"
            if item.owed_qty < 0 or item.unpacked_qty < 0 or item.in_transit_qty > item.owed_qty + item.refunded_qty:
                yield item, "more was packed, sent, refunded or cancelled than planned"
    for page in scan(Package.objects.all(), "quantity"):
        contents = page.totals(PackageItem.objects.all(), "quantity", "package")
        for package in page:
            yield from compare(package, quantity=contents[package.pk])


@invariant
def fulfillments_equal_their_items() -> Problems:
    columns = " ".join(["status next_reminder_at address_snapshot user__closed_at", *COUNTERS])
    for page in scan(Fulfillment.objects.all(), columns):
        sums = dict(zip(COUNTERS, page.sums(FulfillmentItem.objects.all(), COUNTERS, "fulfillment"), strict=True))
        for row in page:
            yield from compare(row, **{name: sums[name][row.pk] for name in COUNTERS})
            if bool(row.waiting_qty) != (row.status in Fulfillment.UNSHIPPED):
                yield row, f"is {row.status} with {row.waiting_qty} unshipped"
            if row.status in ENDED and (row.in_transit_qty or row.next_reminder_at):
                yield row, "has ended, but goods are on their way or a reminder is due"
            needs_address = row.shipped_qty or row.status in Fulfillment.TO_SHIP
            if needs_address and not (row.address_snapshot or row.user__closed_at):
                yield row, "has no address"


def freight_problems(orders: Iterable[FreightOrder]) -> Problems:
    for order in orders:
        payment = order.payment
        paid = payment.amount if payment and payment.status == Payment.Status.SUCCEEDED else 0
        yield from compare(order, paid_amount=paid)
        confirmed = order.status == FreightOrder.Status.CONFIRMED
        if confirmed != (bool(payment and payment.accepted) or not order.freight_amount):
            yield order, "its status and its payment disagree"
        if paid not in (0, order.freight_amount):
            yield order, f"{paid} was paid for a freight of {order.freight_amount}"
        if payment and order.status != FreightOrder.Status.UNPAID:
            yield from compare(order, close_status=CLOSE_STATUS[payment.status])
        refunded = payment and payment.refunded_amount and refund_summary(payment)
        status, amount = refunded or (FreightOrder.RefundStatus.NONE, 0)
        yield from compare(order, refund_status=status, refund_amount=amount)


@invariant
def harvest_freight_is_paid_before_dispatch() -> Problems:
    yield from freight_problems(walk(OutputFreightOrder.objects.select_related("payment")))
    live = OutputFreightOrder.objects.filter(status__in=[FreightOrder.Status.UNPAID, FreightOrder.Status.CONFIRMED])
    for order in walk(live.exclude(fulfillment__current_freight_order=F("pk"), fulfillment__freight_payer="buyer")):
        yield order, "is not the current freight order of a fulfillment that its buyer pays for"
    released = Fulfillment.objects.exclude(status__in=[*Fulfillment.WITH_BUYER, Status.CANCELLED])
    for row in walk(
        released.filter(
            ~Q(current_freight_order__status=FreightOrder.Status.CONFIRMED), current_freight_order__isnull=False
        )
    ):
        yield row, "went to the warehouse with its freight unpaid"
