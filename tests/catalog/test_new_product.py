import uuid
from decimal import Decimal

import pytest
from django.contrib.auth.models import Permission

from apps.accounts.models import Merchant
from apps.attachments.models import Attachment
from apps.catalog import commands
from apps.catalog.models import FreightTemplate, Product, ProductImage, Sku, StockFlow
from apps.core.models import AuditLog
from tests.attachments.files import encoded, posted
from tests.catalog.freight import BEIJING, fee, line, template
from tests.catalog.goods import merchant_user
from tests.factories import MerchantFactory, staff
from tests.helpers import assert_consistent, by, record_url, refused, signed_in

pytestmark = pytest.mark.django_db
PAGE = "/admin/catalog/product/add/"
SMALL = {"name": "5 斤", "price": "39.90", "stock": "100", "weight": "2.5"}
LARGE = {"name": "10 斤", "price": "69", "weight": "5", "code": "0069"}


def typed(*variants, **values):
    rows = {f"skus-{at}-{name}": value for at, row in enumerate(variants) for name, value in row.items()}
    counts = {"skus-TOTAL_FORMS": len(variants), "skus-INITIAL_FORMS": 0}
    usual = {"name": "赣南脐橙", "unit_code": "箱", "is_listed": "on", "request_key": uuid.uuid4().hex}
    return {**usual, "merchant": Merchant.platform().pk, **counts, **rows, **values}


def pictures(*colours):
    return [posted(encoded(colour=colour)) for colour in colours]


def test_one_page_makes_the_platforms_first_product_and_a_double_tap_makes_no_second():
    client = signed_in(staff("operator"))
    listed = client.get("/admin/catalog/product/").text
    assert (f'href="{PAGE}"' in listed, "PRODUCT_CREATE" in listed) == (True, False)
    assert f'<option value="{Merchant.platform().pk}" selected' in client.get(PAGE).text

    data = typed(SMALL, {}, {"name": " "}, LARGE, first_price="8", step_price="2", charge_by="weight")
    replies = [client.post(PAGE, {**data, "pictures": pictures("red", "blue", "red")}) for _tap in range(2)]
    product = Product.objects.get()
    assert [reply.url for reply in replies] == [record_url(product)] * 2
    assert list(product.skus.order_by("pk").values_list("name", "price", "stock", "code")) == [
        ("5 斤", Decimal("39.90"), 100, ""),
        ("10 斤", 69, 0, "0069"),
    ]
    assert list(StockFlow.objects.values_list("flow_type", "change_qty")) == [("opening", 100)]
    assert [image.is_cover for image in ProductImage.shown()] == [True, False]
    assert (product.freight_template.first_price, product.freight_template.charge_by) == (8, "weight")
    audited = AuditLog.objects.filter(action_code="PRODUCT_CREATE").values_list("target_type", flat=True)
    assert sorted(audited) == ["catalog.freighttemplate", "catalog.product", "catalog.sku", "catalog.sku"]
    assert_consistent()


def test_a_merchant_makes_only_its_own_products_and_free_delivery_is_one_shared_template():
    merchant, foreign = MerchantFactory(), template()
    client, page = signed_in(merchant_user(merchant)), "/merchant/catalog/product/add/"
    for name in ("Tea", "Rice"):
        assert client.post(page, typed(SMALL, name=name)).status_code == 302
    free = merchant.freight_templates.get()
    assert list(Product.objects.values_list("merchant", "freight_template")) == [(merchant.pk, free.pk)] * 2
    assert "valid choice" in client.post(page, typed(SMALL, freight_template=foreign.pk)).text
    assert fee([line(free)], BEIJING) == 0


def test_a_refusal_names_its_cause_keeps_what_was_typed_and_writes_nothing():
    client, own = signed_in(staff("operator")), template(merchant=Merchant.platform())
    for data, cause in (
        (typed({}), "Fill in from 1 to 50 variants"),
        (typed(*[SMALL] * 51), "Fill in from 1 to 50"),
        (typed(SMALL, {**LARGE, "price": ""}), "This field is required"),
        (typed(SMALL, {**LARGE, "price": "0"}), "greater than or equal to 0.01"),
        (typed({**SMALL, "stock": "-1"}), "greater than or equal to 0"),
        (typed(SMALL, {**LARGE, "name": "5斤"}, pictures=pictures("red")), "Two variants are called “5斤”"),
        (typed({**SMALL, "weight": ""}, first_price="8", charge_by="weight"), "Weight (kg) is missing"),
        (typed(SMALL, first_price="8", freight_template=own.pk), "not both"),
        (typed(SMALL, pictures=[posted(b"plain text")]), "This is not a JPEG"),
        (typed(SMALL, pictures=pictures(*["red"] * 11)), "at most 10 pictures"),
    ):
        page = client.post(PAGE, data).text
        assert cause in page
        assert 'value="赣南脐橙"' in page
        assert ('value="39.90"' in page) == ("skus-0-price" in data)
        assert ("choose the pictures or files again" in page) == ("pictures" in data)
    assert [model.objects.count() for model in (Product, Sku, Attachment, FreightTemplate)] == [0, 0, 0, 1]


def test_it_is_no_way_round_a_scope_or_a_permission():
    goods = {"merchant": Merchant.platform(), "name": "Tea", "unit_code": "tin"}
    variants = [{"name": "250 g", "price": Decimal(9), "stock": 5}]
    with refused("NOT_FOUND"):
        commands.create_product(by(merchant_user(MerchantFactory())), **goods, variants=variants)
    clerk = staff()
    clerk.user_permissions.set(Permission.objects.filter(codename__in=["add_product", "add_sku"]))
    page = signed_in(clerk).get(PAGE).text
    assert [name in page for name in ("skus-0-price", "skus-0-stock", "first_price")] == [True, False, False]
    free = {"first_price": Decimal(0), "step_price": Decimal(0), "charge_by": "count"}
    for inputs in ({"variants": variants}, {"variants": [{**variants[0], "stock": 0}], "freight": free}):
        with refused("PERMISSION_DENIED"):
            commands.create_product(by(clerk), **goods, **inputs)
    assert not Product.objects.exists()
