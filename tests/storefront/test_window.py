"""Banners, search, and cards to share."""

import base64
from datetime import timedelta
from decimal import Decimal
from io import BytesIO

import pytest
import zxingcpp
from PIL import Image

from apps.farm.production.commands import withdraw_record
from apps.storefront.models import Banner
from tests.attachments.files import posted
from tests.cloud import cycle
from tests.factories import SkuFactory, staff
from tests.farm import production, rights
from tests.helpers import Api, corrupt, named_by, signed_in

pytestmark = pytest.mark.django_db
MARKUP = '"><script>alert(1)</script>'


def test_a_banner_opens_one_thing_and_shows_while_that_is_on_sale(time):
    operator, page = signed_in(staff("operator")), "/admin/storefront/banner/"
    sku, sale, plan = SkuFactory(stocked=1), cycle.batch_on_sale().activity, rights.land_plan()
    typed = {
        "title": "T",
        "is_active": "on",
        "image": operator.post(f"{page}picture/", {"file": posted()}).json()["address"],
    }
    for targets in ({}, {"product": sku.product_id, "sale": sale.pk}):
        assert "exactly one" in operator.post(f"{page}add/", typed | targets).text
    for priority, target in enumerate(({"product": sku.product_id}, {"land_plan": plan.pk}, {"sale": sale.pk})):
        operator.post(f"{page}add/", typed | target | {"priority": priority or ""})
    shown = lambda: [(each["kind"], each["target_id"]) for each in Api().get("banners").json()]  # noqa: E731
    assert shown() == [("sale", sale.pk), ("land_plan", plan.pk), ("product", sku.product_id)]
    corrupt(sku.product, is_listed=False)
    time.skip(days=2)
    assert shown() == [("land_plan", plan.pk)]
    assert operator.get(page).text.count("it opens nothing on sale") == 2
    corrupt(banner := Banner.objects.earliest("pk"), sale=sale)
    assert named_by("banners_open_one_thing") == [banner]


def found(route, text):
    return [each["id"] for each in Api().get(route, {"q": text, "open": "true"}).json()["results"]]


def test_search_finds_running_sales_and_plans_by_what_they_offer(time):
    sale = cycle.batch_on_sale(
        supply=cycle.accepted_supply(sku=SkuFactory(stocked=100, product__name="赣南脐橙"))
    ).activity
    sheep = rights.adoption_plan(rights.animal(of=rights.breed("湖羊")))
    garden = rights.land_plan(crops=[rights.crop("番茄"), rights.crop("小番茄")])
    assert [found("cloud/activities", text) for text in ("脐橙", "脐橙 湖羊", "%")] == [[sale.pk], [], []]
    assert (found("adoption-plans", "湖羊"), found("land-plans", "番茄"), found("land-plans", "湖羊")) == (
        [sheep.pk],
        [garden.pk],
        [],
    )
    time.skip(days=2)
    assert found("cloud/activities", "脐橙") == []


def test_a_sale_shows_its_description_and_a_usual_price_only_if_that_is_true():
    sku = SkuFactory(stocked=100, product__description="Sweet", product__details="<h2>Grown</h2>")
    sale = cycle.batch_on_sale(supply=cycle.accepted_supply(sku=sku)).activity
    offer = lambda: Api().get(f"cloud/activities/{sale.pk}").json()["skus"][0]  # noqa: E731
    assert (offer()["description"], offer()["activity_unit_price"], offer()["usual_price"]) == (
        "Sweet",
        "10.00",
        "15.00",
    )
    assert Api().get(f"cloud/activities/{sale.pk}/descriptions").json()[0]["details"] == "<h2>Grown</h2>"
    for price, usual in (("99.00", "15.00"), ("12.00", "12.00"), ("10.00", None)):
        corrupt(sku, price=Decimal(price))
        assert offer()["usual_price"] == usual
    assert Api().get(f"cloud/activities/{cycle.draft_activity().pk}/descriptions").status_code == 404


def test_a_card_has_tags_and_a_code_that_lead_to_the_goods(client, settings):
    settings.PUBLIC_URL, image = "https://farm.example.com", f"/images/{'a' * 32}.jpg"
    product = SkuFactory(stocked=1, product__name=MARKUP, product__image=image).product
    card = Api().get(f"share/product/{product.pk}").json()
    code = Image.open(BytesIO(base64.b64decode(card["qr_image"].partition(",")[2]))).convert("L")
    assert zxingcpp.read_barcode(code).text == card["url"] == f"https://farm.example.com/shop/s/product/{product.pk}"
    page = client.get(f"/shop/s/product/{product.pk}").text
    assert f'property="og:image" content="https://farm.example.com{image}?w=400"' in page
    assert ("&lt;script&gt;alert" in page, "<script>alert" in page, card["price"]) == (True, False, "15.00")


def test_what_buyers_cannot_see_has_no_card(client):
    hidden, draft = SkuFactory(product__is_listed=False).product, cycle.draft_activity(starts_in=timedelta(days=1))
    plan = rights.land_plan(publish=False)
    for path in (f"product/{hidden.pk}", f"sale/{draft.pk}", f"land/{plan.pk}", f"sale/{'9' * 30}", "sale/x", "user/1"):
        assert (client.get(f"/shop/s/{path}").status_code, Api().get(f"share/{path}").status_code) == (404, 404)


def test_a_diary_entry_opens_only_by_its_key_and_while_it_is_published(client):
    right = rights.allocated_right(rights.land_plan(plot := rights.plot()), plot)
    record = production.published_record(production.running_batch(right), content=MARKUP)
    key = Api(right.user).get(f"land-orders/{right.pk}/timeline").json()["results"][0]["share_key"]
    page = client.get(f"/shop/s/diary/{key}").text
    assert ("&lt;script&gt;alert" in page, "<script>" in page, right.user.username in page) == (True, False, False)
    assert [client.get(f"/shop/s/diary/{guess}").status_code for guess in (record.pk, key[:-1])] == [404, 404]
    withdraw_record(production.office(), record, reason="Wrong plot")
    assert client.get(f"/shop/s/diary/{key}").status_code == 404
