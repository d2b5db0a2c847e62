from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.fulfillment.models import Fulfillment, Package
from apps.fulfillment.models.tracking import Tracking, Waybill
from apps.fulfillment.tracking.deadlines import receipt_period

State = Waybill.State


@invariant
def automatic_receipt_follows_the_carrier() -> Problems:
    on_the_way = Package.objects.filter(status=Package.Status.SHIPPED)
    for package in walk(on_the_way.select_related("fulfillment", "tracking__waybill")):
        tracking: Tracking | None = getattr(package, "tracking", None)
        if package.receive_due_at is None:
            if not (tracking and tracking.look_at and tracking.platform_look_at):
                yield package, "neither confirms itself nor will enter a queue"
        elif tracking and not tracking.vouched_at:
            waybill = tracking.waybill
            if waybill.state not in (State.UNKNOWN, State.DELIVERED):
                yield package, f"would confirm itself, but the carrier says {waybill.state}"
            elif waybill.delivered_at and package.receive_due_at < waybill.delivered_at + receipt_period(package):
                yield package, "would confirm itself too soon after its delivery"


@invariant
def fulfillments_are_due_with_a_package() -> Problems:
    timed = Package.objects.filter(status=Package.Status.SHIPPED, receive_due_at__isnull=False)
    for page in scan(Fulfillment.objects.filter(in_transit_qty__gt=0), "receive_due_at"):
        packages = page.grouped(timed, "fulfillment_id", "receive_due_at")
        for row in page:
            deadlines = [package.receive_due_at for package in packages[row.pk]]
            # Not always the first: maintenance moves only the deadlines that it overlaps.
            if row.receive_due_at not in deadlines:
                yield from compare(row, receive_due_at=min(deadlines, default=None))
