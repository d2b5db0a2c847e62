from datetime import timedelta

import pytest

from apps.catalog import commands, lots
from apps.catalog.models import Category, Product
from apps.core import clock
from tests.attachments.files import upload
from tests.catalog.goods import merchant_user
from tests.cloud import cycle
from tests.factories import SkuFactory, staff
from tests.helpers import Api, assert_consistent, by, corrupt, fresh, named_by, refused, run_jobs, signed_in
from tests.orders import shop

pytestmark = pytest.mark.django_db
PAGE = "/admin/catalog/category/"


def listed(**query):
    return [each["id"] for each in Api().get("products", query).json()["results"]]


@pytest.fixture
def citrus():
    return Category.objects.create(name="Citrus", parent=Category.objects.create(name="Fruit"))


def test_goods_are_found_by_category_in_their_order_of_display(citrus):
    first, newest, rice = (
        SkuFactory(stocked=1, product__category=category, product__priority=priority).product
        for category, priority in (
            (citrus, 5),
            (citrus.parent, 0),
            (Category.objects.create(name="Rice", priority=1), 0),
        )
    )
    corrupt(rice, is_featured=True)
    assert (listed(), listed(featured="true")) == ([first.pk, rice.pk, newest.pk], [rice.pk])
    assert listed(category=citrus.parent_id) == listed(q="fruit") == [first.pk, newest.pk]
    assert listed(category=citrus.pk) == [first.pk]
    tree = lambda: [(c["name"], [s["name"] for s in c["children"]]) for c in Api().get("categories").json()]  # noqa: E731
    assert tree() == [("Rice", []), ("Fruit", ["Citrus"])]
    corrupt(citrus.parent, is_active=False)
    assert (tree(), len(listed())) == ([("Rice", [])], 3)


def test_there_are_two_levels_and_no_name_twice(citrus):
    operator, other = signed_in(staff("operator")), Category.objects.create(name="Other")
    for address, typed, message in (
        ("add/", {"name": "Navel", "parent": citrus.pk}, "valid choice"),
        ("add/", {"name": "Fruit"}, "already a category"),
        (f"{other.pk}/change/", {"name": "Other", "parent": other.pk}, "two levels, so"),
        (f"{citrus.parent_id}/change/", {"name": "Fruit", "parent": other.pk}, "has subcategories"),
    ):
        assert message in operator.post(PAGE + address, typed).text
    assert (Category.objects.count(), Category.objects.filter(parent=None).count()) == (3, 2)
    corrupt(citrus.parent, parent=other)
    assert named_by("categories_have_two_levels") == [citrus]


def test_a_category_that_needs_a_licence_stops_goods_without_one_and_their_resale(citrus, time):
    sku = SkuFactory(stocked=100, product__category=citrus)
    resale = cycle.consigning_batch(time, (3,), supply=cycle.accepted_supply(3, sku)).resale_sku
    for_sale = lambda: list(lots.units_for_sale([fresh(sku), resale], clock.now()).values())  # noqa: E731
    assert (resale.product.category, for_sale()) == (citrus, [97, 3])
    signed_in(staff("operator")).post(f"{PAGE}{citrus.parent_id}/change/", {"name": "Fruit", "requires_licence": "on"})
    assert for_sale() == [0, 0]
    with refused("NOT_FOR_SALE"):
        shop.placed({sku: 1})
    with refused("LICENCE_REQUIRED"):
        commands.waive_licence(by(staff("reviewer")), sku.product, reason="Never mind")
    assert_consistent()

    period = {"effective_at": clock.now() + timedelta(days=1), "expire_at": clock.now() + timedelta(days=9)}
    paper = {"material_type": "licence", "material_no": "SC1", "issuer": "Bureau", "file": upload(), **period}
    commands.approve_material(cycle.root(), commands.submit_material(cycle.root(), sku.product, **paper))
    assert for_sale() == [0, 0]
    time.advance(days=2)
    assert for_sale() == [97, 3]
    assert_consistent()


def test_a_new_product_waits_for_its_licence_or_for_the_right_category(citrus):
    corrupt(citrus, requires_licence=True)
    seller = signed_in(merchant_user(SkuFactory().product.merchant))
    variant = {"skus-TOTAL_FORMS": 1, "skus-INITIAL_FORMS": 0, "skus-0-name": "A", "skus-0-price": 1, "skus-0-stock": 5}
    typed = {"name": "Juice", "unit_code": "jar", "is_listed": "on", "category": citrus.pk, **variant}
    assert "need a licence. Submit it" in seller.post("/merchant/catalog/product/add/", typed, follow=True).text
    product = Product.objects.get(name="Juice")
    assert listed() == []
    bulk, operator = "/admin/core/operation/bulk/PRODUCT_SET_CATEGORY/", signed_in(staff("operator"))
    assert operator.get(bulk).context["chosen_count"] == 0
    operator.post(
        bulk, {"request_key": "a" * 32, "row": f"{product.pk}:{product.version}", "category": citrus.parent_id}
    )
    run_jobs()
    assert listed() == [product.pk]
    corrupt(product, category=citrus)
    assert named_by("goods_are_sold_only_while_licensed") == [product]
