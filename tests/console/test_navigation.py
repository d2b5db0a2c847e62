import re

import pytest

from apps.core.switches.models import Switch
from apps.core.switches.state import forget_switches
from tests.factories import FarmFactory, SkuFactory, staff, superuser
from tests.farm import rights
from tests.helpers import corrupt, record_url, signed_in

pytestmark = pytest.mark.django_db


def sidebar(client):
    return [
        item["link"] for group in client.get("/admin/all/").context["sidebar_navigation"] for item in group["items"]
    ]


def trail(client, url):
    heading = re.search(r"<h1>(.*?)</h1>", client.get(url).text, re.S)[1]
    return re.findall(r">([^<]+)<", heading)


def test_the_sidebar_is_short_whatever_the_roles_and_all_records_has_the_rest():
    client = signed_in(staff("operator", "warehouse", "overseas"))
    daily, everything = sidebar(client), client.get("/admin/all/").text
    assert len(daily) <= 40
    assert {"/admin/orders/order/", "/admin/catalog/product/", "/admin/inventory/inboundplan/"} <= set(daily)
    assert ("/admin/catalog/stockflow/" in daily, "/admin/catalog/stockflow/" in everything) == (False, True)
    assert "/admin/wallets/withdrawal/" not in everything
    assert "/admin/catalog/product/" not in sidebar(signed_in(staff("reviewer")))


def test_a_line_disappears_only_while_it_is_switched_off_and_has_no_data():
    client = signed_in(superuser())

    def shows_the_farm():
        return {"/admin/land/landorder/" in client.get(url).text for url in ("/admin/", "/admin/all/")}

    assert shows_the_farm() == {True}
    corrupt(Switch.objects.get(code="farm"), status="disabled")
    forget_switches()
    assert (shows_the_farm(), "/admin/supply/supply/" in sidebar(client)) == ({False}, True)
    rights.zone()
    assert shows_the_farm() == {True}


def test_the_trail_starts_where_the_sidebar_has_the_page():
    client, product, farm = signed_in(superuser()), SkuFactory().product, FarmFactory()
    assert trail(client, "/admin/orders/order/") == ["Shop", "Orders"]
    assert trail(client, record_url(product)) == ["Goods", "Products", product.name]
    assert trail(client, record_url(farm)) == ["All records", "Farms", farm.name]
    assert trail(client, "/admin/") == ["Home"]
