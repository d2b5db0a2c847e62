import pytest

from apps.catalog.models import FreightTemplate, Product, Sku
from apps.cloud.activities import commands as activities
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models.pickups import Pickup
from apps.core import clock
from apps.places.models.pickup_points import PickupPoint
from apps.places.pickup_points.commands import disable_pickup_point
from tests.cloud import cycle, offers
from tests.cloud.cycle import root
from tests.helpers import Api, assert_consistent, by, fresh, record_url, refused, signed_in, submit

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: Product.objects.update(freight_template=None), "no freight template"),
        (lambda: FreightTemplate.objects.update(charge_by="weight"), "Weight (kg)"),
        (lambda: disable_pickup_point(root(), PickupPoint.objects.get(), reason="Moved"), "pickup points is enabled"),
    ],
)
def test_a_promise_that_cannot_be_kept_blocks_publishing(spoil, cause):
    activity = offers.draft_with_choices()
    spoil()
    with refused("PUBLISH_BLOCKED") as caught:
        activities.publish_activity(root(), activity)
    assert cause in caught.value.message


def test_goods_for_pickup_alone_need_their_weight_too():
    activity = offers.draft_with_choices()
    activity.products.update(supports_shipping=False)
    FreightTemplate.objects.update(charge_by="weight")
    with refused("PUBLISH_BLOCKED") as caught:
        offers.published(activity)
    assert "Weight (kg)" in caught.value.message


def test_a_rebuilt_sku_needs_a_weight_of_its_own():
    activity = offers.draft_with_choices()
    FreightTemplate.objects.update(charge_by="weight")
    Sku.objects.update(weight=1, is_active=False)
    old = Sku.objects.get()
    Sku.objects.create(product=old.product, name=old.name, price=old.price)
    with refused("PUBLISH_BLOCKED") as caught:
        offers.published(activity)
    assert "Weight (kg)" in caught.value.message


def test_the_dialog_wants_days_and_a_point():
    product, point = cycle.draft_activity().products.get(), offers.pickup_point()
    client = signed_in(root().actor)
    for partial in ({"pickup_days": 5}, {"pickup_points": point.pk}, {"pickup_days": 31, "pickup_points": point.pk}):
        assert (
            submit(client, activities.offer_dispositions, product, supports_pickup="on", **partial).status_code == 200
        )
    assert not fresh(product).supports_pickup
    submit(client, activities.offer_dispositions, product, supports_pickup="on", pickup_days=5, pickup_points=point.pk)
    assert (fresh(product).pickup_days, list(product.pickup_points.all())) == (5, [point])
    assert "checked" in client.get(f"{record_url(product)}do/{activities.offer_dispositions.code}/").text


def test_a_copy_offers_the_same():
    original = offers.draft_with_choices()
    copy = activities.copy_activity(root(), original, name="Again", start_at=clock.now(), end_at=original.end_at)
    product = copy.products.get()
    assert (product.supports_shipping, product.pickup_days, product.pickup_points.count()) == (True, 7, 1)


def test_buyers_see_the_offer_with_a_masked_contact():
    purchase = offers.paid_with_choices()
    reply = Api().get(f"cloud/activities/{purchase.activity_id}")
    (point,) = reply.json()["skus"][0]["pickup_points"]
    assert (point["contact_name"], point["contact_phone"]) == ("F**", "138****8000")
    assert (point["business_hours_text"], point["longitude"]) == ("Mon–Fri 09:00-18:00", "119.8700000")
    assert "Back door" not in reply.text
    statements = " ".join(purchase.rule_snapshot["confirmation"]["statements"])
    assert "Freight is extra" in statements
    assert "within 7 days" in statements


def test_choosing_pickup_sets_the_units_aside_and_keeps_the_point_as_it_was():
    pickup = offers.awaiting_pickup()
    PickupPoint.objects.update(name="Renamed")
    purchase = fresh(pickup.cloud_order_item)
    assert (purchase.status, purchase.pickup_id) == ("pickup_pending", pickup.pk)
    assert (purchase.pickup_deadline_at - purchase.choice_at).days == 7
    assert fresh(pickup).pickup_point_snapshot["name"] == "Gate"
    assert cycle.pools(pickup.batch) == {"activity_available": 95, "pickup_fulfillment": 5}
    assert_consistent()


def test_pickup_is_no_choice_once_its_last_point_has_closed():
    purchase = offers.paid_with_choices()
    disable_pickup_point(root(), PickupPoint.objects.get(), reason="Moved")
    assert Api(purchase.user).get(f"cloud/purchases/{purchase.pk}").json()["choices"] == ["shipping", "consign"]


def test_only_an_offered_and_open_point_can_be_chosen(time):
    closed, usable = offers.pickup_point(), offers.pickup_point()
    purchase = offers.paid_with_choices(points=[closed, usable])
    disable_pickup_point(root(), closed, reason="Moved")
    for point_id in (None, closed.pk, offers.pickup_point().pk):
        with refused("INVALID_INPUT"):
            choose_disposition(by(purchase.user), purchase, disposition="pickup", pickup_point_id=point_id)
    plain = cycle.paid(cycle.batch_on_sale())
    with refused("INVALID_INPUT"):
        choose_disposition(by(plain.user), plain, disposition="pickup", pickup_point_id=usable.pk)
    time.skip(days=4)
    with refused("CHOICE_CLOSED"):
        choose_disposition(by(purchase.user), purchase, disposition="pickup", pickup_point_id=usable.pk)
    assert not Pickup.objects.exists()
