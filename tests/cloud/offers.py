"""Sales whose goods can also be shipped home or picked up."""

from decimal import Decimal

from apps.catalog.models import FreightTemplate
from apps.cloud.activities import commands as activities
from apps.cloud.purchases.commands import choose_disposition
from apps.places.models.pickup_points import PickupPoint
from apps.places.pickup_points import hours
from apps.places.pickup_points.commands import enable_pickup_point
from tests.cloud import cycle
from tests.factories import SkuFactory
from tests.helpers import by, fresh
from tests.worlds import built_once

PICKUP_DAYS = 7
POINT = {
    "province_code": "330000",
    "city_code": "330100",
    "district_code": "330110",
    "public_address": "2 Example Road",
    "detail_address": "Back door",
    "contact_name": "Front desk",
    "contact_phone": "13800138000",
    "longitude": Decimal("119.87"),
    "latitude": Decimal("30.38"),
    "business_hours": [period for day in range(1, 6) for period in hours.read_day(day, "9-18")],
}


def pickup_point(name="Gate"):
    return enable_pickup_point(cycle.root(), PickupPoint.objects.create(name=name, **POINT))


def draft_with_choices(quantity=100, points=None, freight=("8.00", "2.00"), **options):
    """`freight` is the price of the first unit and of each further one."""
    sku = SkuFactory(stocked=quantity)
    first, further = map(Decimal, freight)
    sku.product.freight_template = FreightTemplate.objects.create(
        merchant=sku.product.merchant, name="By count", first_price=first, step_price=further
    )
    sku.product.save()
    activity = cycle.draft_activity(quantity, cycle.accepted_supply(quantity, sku), **options)
    activities.offer_dispositions(
        cycle.root(),
        activity.products.get(),
        supports_shipping=True,
        supports_pickup=True,
        pickup_days=PICKUP_DAYS,
        pickup_points=points or [pickup_point()],
    )
    return fresh(activity)


def published(activity):
    cycle.publish(activity)
    return activity.batches.get()


@built_once
def batch_with_choices(quantity=100, **options):
    return published(draft_with_choices(quantity, **options))


@built_once
def paid_with_choices(quantity=5, buyer=None, **options):
    return cycle.paid(batch_with_choices(**options), quantity, buyer)


@built_once
def awaiting_pickup(purchase=None):
    purchase = purchase or paid_with_choices()
    point = purchase.activity_product.pickup_points.earliest("pk")
    choose_disposition(by(purchase.user), purchase, disposition="pickup", pickup_point_id=point.pk)
    return fresh(purchase).pickup


@built_once
def overdue_pickup(time, pickup=None):
    pickup = pickup or awaiting_pickup()
    time.advance(days=PICKUP_DAYS)
    return fresh(pickup)
