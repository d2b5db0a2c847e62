import pytest

from apps.catalog.commands import add_image
from apps.catalog.models import Category, Product
from apps.crmeb.models import ImportedRow
from tests.attachments.files import upload
from tests.crmeb import crmeb
from tests.factories import superuser
from tests.helpers import Api, assert_consistent, by, corrupt, everything, fresh, record_url, signed_in

pytestmark = pytest.mark.django_db
HOST = "https://example.com"
TABLES = {
    "store_category": (
        "store_category_id pid cate_name sort pic is_show level mer_id",
        (1, 7, "红富士", 0, "", 1, 2, 0),
        (5, 0, "水果", 9, f"{HOST}/fruit.png", 1, 0, 0),
        (7, 5, "苹果", -1, "/relative.png", 1, 1, 0),
        (8, 0, "店内分类", 0, "", 1, 0, 2),
        (9, 99, "孤儿", 0, "", 0, 1, 0),
        (10, 10, "自己的上级", 0, "", 1, 0, 0),
    ),
    "store_product_content": (
        "product_id content",
        (
            1,
            '<h1 style="x">甜</h1><img src="//example.com/d.jpg"><img src="/e.jpg"><script>x()</script><video></video>',
        ),
        (2, "<p>秒杀</p>"),
    ),
}


def add_presentation(cursor, gallery=f"{HOST}/b.jpg,{HOST}/a.jpg,/c.jpg"):
    crmeb.build(cursor, "?", tables=TABLES)
    for column in ("cate_id INT", "sort INT", "slider_image TEXT"):
        cursor.execute(f"ALTER TABLE eb_store_product ADD {column}")
    cursor.execute(
        "UPDATE eb_store_product SET cate_id = 1, sort = 3, slider_image = ? WHERE product_id = 1", [gallery]
    )
    cursor.execute("UPDATE eb_store_product SET cate_id = 8 WHERE product_id = 3")


@pytest.mark.parametrize(
    "gallery", [f"{HOST}/b.jpg,{HOST}/a.jpg,/c.jpg", r'["https:\/\/example.com\/b.jpg", "\/c.jpg"]']
)
def test_categories_descriptions_and_galleries_come_along(shop, gallery):
    shop.sql(lambda cursor: add_presentation(cursor, gallery))
    report = shop.run()
    apples = Product.objects.get(name="苹果")
    shown = Api().get(f"products/{apples.pk}").json()
    assert (str(apples.category), apples.priority) == ("水果 / 苹果", 3)
    assert shown["images"] == [f"{HOST}/a.jpg", f"{HOST}/b.jpg"]
    assert shown["details"] == f'<h2>甜</h2><img loading="lazy" src="{HOST}/d.jpg">'
    assert [each["name"] for each in Api().get("categories").json()] == ["水果", "自己的上级"]
    assert Category.objects.count() == 4
    assert [key for table, key in report if table == "store_category"] == ["1", "7", "8", "9", "10"]
    assert [key for table, key in report if table == "store_product:presentation"] == ["1", "3"]
    assert report["store_product:presentation", "1"][1].count("left out") == 3
    assert f'src="{HOST}' not in signed_in(superuser()).get(record_url(apples)).text
    add_image(by(superuser()), apples, picture=upload())
    assert_consistent()

    before = everything("AuditLog")
    shop.run()
    assert everything("AuditLog") == before


def test_goods_that_an_earlier_version_imported_get_what_they_lack_and_keep_their_edits(shop):
    shop.run()
    for row in ImportedRow.objects.filter(source_table="store_product:presentation"):
        corrupt(row, source_table="unknown then")
    corrupt(apples := Product.objects.get(name="苹果"), details="<p>Edited</p>")
    shop.sql(add_presentation)
    shop.run()
    assert (fresh(apples).details, str(fresh(apples).category), apples.images.count()) == (
        "<p>Edited</p>",
        "水果 / 苹果",
        2,
    )
