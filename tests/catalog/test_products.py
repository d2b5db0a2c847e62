import pytest
from django.test import Client

from apps.accounts.models import Merchant
from apps.attachments.models import Attachment
from apps.catalog import commands
from apps.catalog.models import ProductImage
from apps.core.models import OutboxEvent
from apps.core.types.money import MAX_UNITS
from apps.orders.commands import cancel_order
from tests.attachments.files import encoded, posted, upload
from tests.catalog.freight import template
from tests.catalog.goods import approved_material, approved_profile, submitted_profile
from tests.cloud import cycle
from tests.factories import BuyerFactory, ProductFactory, SkuFactory, staff, superuser
from tests.helpers import (
    Api,
    assert_consistent,
    by,
    corrupt,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    statements,
    submit,
)
from tests.orders import shop

pytestmark = pytest.mark.django_db


def add(product, colour):
    return commands.add_image(by(superuser()), product, picture=upload("PNG", colour))


def test_staff_upload_a_picture_and_anyone_sees_it():
    sku = SkuFactory(stocked=1)
    submit(signed_in(staff("operator")), commands.add_image, sku.product, picture=posted())
    shown = Api().get(f"products/{sku.product_id}").json()
    assert shown["images"] == [shown["image"]] == [fresh(sku).describe()["image"]]
    assert Client().get(shown["image"])["Content-Type"] == "image/jpeg"


def test_a_bad_upload_is_refused_in_its_dialog():
    page = submit(signed_in(staff("operator")), commands.add_image, ProductFactory(), picture=posted(b"plain text"))
    assert "This is not a JPEG" in page.text
    assert not Attachment.objects.exists()


def test_a_double_click_adds_one_picture_and_another_file_under_its_key_conflicts():
    client, product, key = signed_in(staff("operator")), ProductFactory(), "a" * 32
    for _click in range(2):
        assert submit(client, commands.add_image, product, picture=posted(), request_key=key).status_code == 302
    other = submit(client, commands.add_image, product, picture=posted(encoded(colour="blue")), request_key=key)
    assert "already sent with other values" in other.text
    assert ProductImage.objects.count() == 1


def test_the_first_picture_is_the_cover():
    product = ProductFactory()
    red, blue = add(product, "red"), add(product, "blue")
    assert fresh(product).image == red.attachment.address
    commands.make_cover(by(superuser()), blue)
    assert fresh(product).image == blue.attachment.address
    commands.remove_image(by(superuser()), blue)
    assert fresh(product).image == red.attachment.address
    with refused("ILLEGAL_STATE"):
        commands.make_cover(by(superuser()), blue)
    commands.remove_image(by(superuser()), red)
    assert fresh(product).image == ""
    assert_consistent()


def test_pictures_are_limited_and_not_repeated():
    product = ProductFactory()
    add(product, "red")
    with refused("DUPLICATE_IMAGE"):
        add(product, "red")
    for shade in range(9):
        add(product, (0, shade, 0))
    with refused("TOO_MANY_IMAGES"):
        add(product, "blue")
    assert Attachment.objects.count() == 10


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_uploads_at_once_respect_the_limit():
    product, _admin = ProductFactory(), superuser()
    results = race([lambda shade=shade: add(product, (0, shade, 0)) for shade in range(12)])
    assert results.count("TOO_MANY_IMAGES") == 2
    assert_consistent()


def edit_sku(sku):
    data = {"name": "3 kg", "price": "19.00", "is_active": "on"}
    return signed_in(staff("operator")).post(record_url(sku) + "change/", data)


def edit_product(sku, unit="box"):
    data = {"name": "Renamed", "unit_code": unit, "is_active": "on", "skus-TOTAL_FORMS": 1, "skus-INITIAL_FORMS": 1}
    data |= {"skus-0-id": sku.pk, "skus-0-name": sku.name, "skus-0-price": sku.price, "skus-0-is_active": "on"}
    return signed_in(staff("operator")).post(record_url(sku.product) + "change/", data)


def remove_cover(sku):
    return submit(signed_in(staff("operator")), commands.remove_image, sku.product.images.get())


@pytest.mark.parametrize("edit", [edit_sku, edit_product, remove_cover])
def test_an_edit_raises_the_source_warning_and_changes_no_history(edit):
    sku = SkuFactory(stocked=10)
    cover = add(sku.product, "red").attachment.address
    batch = cycle.batch_on_sale(10, supply=cycle.accepted_supply(10, fresh(sku)))
    purchase = cycle.paid(batch)
    run_jobs()

    def history():
        supply, offer = fresh(batch.supply), fresh(batch.activity_sku)
        return (
            fresh(purchase).sku_snapshot,
            fresh(batch).source_snapshot,
            supply.source_sku_snapshot,
            offer.source_snapshot,
        )

    before, events = history(), OutboxEvent.objects.filter(event_type="product.edited").count()
    assert fresh(batch.activity_sku).source_sync_status == "matched"
    assert edit(sku).status_code == 302
    run_jobs()
    assert OutboxEvent.objects.filter(event_type="product.edited").count() == events + 1
    assert fresh(batch.activity_sku).source_sync_status == "changed"
    assert history() == before
    assert before[0]["image"] == cover
    assert Client().get(cover).getvalue() == upload("PNG", "red").content
    assert_consistent()


def test_the_unit_is_fixed_once_goods_are_counted_in_it():
    unused, stocked, outlet = SkuFactory(), SkuFactory(stocked=1), SkuFactory(product__merchant=Merchant.platform())
    assert [edit_product(sku, unit="kg").status_code for sku in (unused, stocked, outlet)] == [302] * 3
    assert [fresh(sku.product).unit_code for sku in (unused, stocked, outlet)] == ["kg", "box", "box"]


def test_the_stock_limit_stops_an_adjustment_but_not_a_cancellation():
    buyer, sku = BuyerFactory(), SkuFactory(stocked=1)
    group = shop.placed({sku: 1}, buyer)
    commands.adjust_stock(by(None), sku, change=MAX_UNITS, reason="Refill")
    with refused("STOCK_OVERFLOW"):
        commands.adjust_stock(by(None), sku, change=1, reason="More")
    cancel_order(by(buyer), group)
    assert fresh(sku).stock == MAX_UNITS + 1


def test_the_page_warns_of_a_missing_weight():
    by_weight = template(charge_by="weight")
    sku = SkuFactory(product__merchant=by_weight.merchant, product__freight_template=by_weight)
    client = signed_in(staff("operator"))
    assert "Buyers cannot order 5 kg" in client.get(record_url(sku.product)).text
    corrupt(sku, weight=5)
    assert "Buyers cannot order" not in client.get(record_url(sku.product)).text


def names(**query):
    return [product["name"] for product in Api().get("products", query).json()["results"]]


def test_the_list_has_what_can_be_bought():
    SkuFactory(product__name="On sale", stocked=1)
    sold_out = SkuFactory()
    switches = ("is_active", "product__is_active", "product__is_listed", "product__merchant__is_active")
    hidden = [SkuFactory(stocked=1, **{switch: False}) for switch in switches]
    assert names() == ["On sale"]
    assert Api().get(f"products/{sold_out.product_id}").json()["price"] is None
    assert {Api().get(f"products/{sku.product_id}").status_code for sku in hidden} == {404}


def test_consigned_goods_are_listed_and_marked(time):
    batch = cycle.consigning_batch(time)
    SkuFactory(product__name="Normal", stocked=1)
    assert (names(consigned="true"), names(consigned="false")) == ([batch.resale_sku.product.name], ["Normal"])


def test_a_list_that_is_not_counted_in_full_still_leads_to_every_page():
    for name in "abcde":
        SkuFactory(product__name=name, stocked=1)
    pages = [Api().get("products", {"count": "false", "page_size": 2, "page": page}) for page in (1, 2, 3, 4)]
    assert pages.pop().status_code == 404
    shown = [page.json() for page in pages]
    assert [(page["count"], bool(page["next"])) for page in shown] == [(3, True), (5, True), (5, False)]
    assert "".join(product["name"] for page in shown for product in page["results"]) == "edcba"
    assert Api().get("products", {"page_size": 2}).json()["count"] == 5


def test_a_search_has_at_most_eight_different_words():
    SkuFactory(product__name="abcdefghi", stocked=1)
    most, refusal = "a b c d e f g h h h", "Search for at most 8 words."
    assert names(q=most) == ["abcdefghi"]
    for route in ("products", "land-plans", "adoption-plans", "cloud/activities"):
        assert refusal in Api().get(route, {"q": f"{most} i"}).json()["message"]
    client = signed_in(staff("operator"))
    found, refused_page = (client.get("/admin/catalog/product/", {"q": text}) for text in (most, f"{most} i"))
    assert ("abcdefghi" in found.text, "abcdefghi" in refused_page.text) == (True, False)
    assert refused_page.text.count(refusal) == 1


def test_search_filters_and_order():
    oranges = SkuFactory(product__name="赣南脐橙", name="礼盒 Gift", price=60, stocked=1).product
    SkuFactory(product=oranges, price=5)  # Sold out, so it sets no price.
    tea = SkuFactory(product__name="白茶", product__description="100% 春茶", price=9, stocked=1).product
    approved_profile(oranges)
    submitted_profile(tea)
    for query, expected in (
        ({}, ["白茶", "赣南脐橙"]),
        ({"q": " 脐橙　gift "}, ["赣南脐橙"]),
        ({"q": "脐橙 春茶"}, []),
        ({"q": "%"}, ["白茶"]),
        ({"q": "_' OR 1=1"}, []),
        ({"merchant": tea.merchant_id}, ["白茶"]),
        ({"min_price": "9.01"}, ["赣南脐橙"]),
        ({"max_price": "9"}, ["白茶"]),
        ({"origin": "360000"}, ["赣南脐橙"]),
        ({"origin": "360722"}, ["赣南脐橙"]),
        ({"origin": "360100"}, []),
        ({"ordering": "-price"}, ["赣南脐橙", "白茶"]),
        ({"ordering": "price", "page_size": 1, "page": 2}, ["赣南脐橙"]),
    ):
        assert names(**query) == expected, query


@pytest.mark.parametrize(
    "query",
    [
        {"q": "x" * 51},
        {"q": "a b c d e f g h i"},
        {"count": "maybe"},
        {"min_price": "NaN"},
        {"max_price": "1e30"},
        {"merchant": "1.5"},
        {"origin": "36"},
        {"ordering": "stock"},
    ],
    ids=str,
)
def test_a_bad_filter_is_refused_by_name(query):
    reply = Api().get("products", query)
    assert reply.status_code == 400
    assert reply.json()["message"].startswith(*query)


def test_a_page_takes_as_many_queries_for_one_product_as_for_five():
    for _product in range(5):
        product = SkuFactory(stocked=1).product
        add(product, "red"), approved_profile(product), approved_material(product)
    counts = []
    for size in (1, 5):
        with statements() as seen:
            assert len(names(page_size=size)) == size
        counts.append(len(seen))
    assert counts[0] == counts[1]
