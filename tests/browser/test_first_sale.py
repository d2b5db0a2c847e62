"""From an empty install to a live flash sale with shipping, counting the forms on the way."""

import re
from io import StringIO

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from apps.accounts.models import User
from tests.attachments.files import encoded
from tests.browser.admin import Staff
from tests.browser.buyer_api import Buyer
from tests.cloud.cycle import ADDRESS
from tests.factories import fund
from tests.helpers import assert_consistent

pytestmark = pytest.mark.browser
MOST_FORMS = 8
# The shop price, the cost and the flash price.
VARIANTS = {"3 斤": (30, 12, 20), "5 斤": (45, 18, 30), "8 斤": (66, 26, 45), "10 斤": (80, 32, 55)}


def picture(colour):
    return {"name": f"{colour}.jpg", "mimeType": "image/jpeg", "buffer": encoded(colour=colour)}


def test_four_variants_go_on_sale_with_shipping_in_at_most_eight_forms(new_page):
    output = StringIO()
    call_command("bootstrap", stdout=output)
    admin = Staff(new_page(), "admin", re.search(r"^  admin: (\S+)$", output.getvalue(), re.MULTILINE)[1])
    page, forms = admin.page, []
    page.on("request", lambda sent: sent.method == "POST" and forms.append(sent.url))

    admin.add("农场", {"name": "一号农场", "public_address": "赣州"})
    admin.add("仓库", {"farm": "一号农场", "name": "中心仓"})

    admin.open_list("商品")
    admin.press("新建商品")
    page.set_input_files("#id_pictures", picture("red"))
    for row, (name, (price, _cost, _flash)) in enumerate(VARIANTS.items()):
        admin.fill({f"skus-{row}-name": name, f"skus-{row}-price": str(price), f"skus-{row}-stock": "120"})
    admin.confirm(name="脐橙", unit_code="箱", first_price="8", step_price="2")

    admin.open_list("供货单")
    admin.press("自营商品入库")
    for name, (_price, cost, _flash) in VARIANTS.items():
        row = page.locator("tr", has_text=name)
        row.get_by_label("入库数量").fill("100")
        row.get_by_label("成本单价").fill(str(cost))
    admin.confirm()

    admin.open_list("活动")
    admin.press("新建秒杀")
    for name, (_price, _cost, flash) in VARIANTS.items():
        row = page.locator("tr", has_text=name)
        row.get_by_label("抢购价").fill(str(flash))
        row.get_by_label("每人限购").fill("5")
    admin.fill({"name": "脐橙秒杀"})
    page.set_input_files("#id_cover", picture("blue"))
    outcome = ["4", "400 箱", "¥15,000.00", "¥12,000.00", "-¥5,800.00 / ¥9,040.00"]
    expect(page.locator("#outcome dd")).to_have_text(outcome)
    page.get_by_role("button", name="立即发布").click()
    expect(page.get_by_role("heading", name="分享")).to_be_visible()
    assert 0 < len(forms) <= MOST_FORMS, forms

    buyer = Buyer(new_page(), "buyer")
    fund(User.objects.get(username="buyer"), "100.00")
    (sale,) = buyer.get("cloud/activities")
    assert (sale["phase"], [offer["available_qty"] for offer in sale["skus"]]) == ("running", ["100"] * 4)
    purchase = buyer.flash_order(2)
    buyer.pay(purchase["group_order"])
    address = buyer.post("addresses", **ADDRESS)
    freight = buyer.post(f"cloud/purchases/{purchase['id']}/freight-orders", address_id=address["id"])
    buyer.post(f"cloud/freight-orders/{freight['id']}/pay", method="balance")
    assert buyer.get(f"cloud/purchases/{purchase['id']}")["disposition"] == "shipping"
    assert buyer.get("wallet")["balance"] == "50.00"
    assert_consistent()
