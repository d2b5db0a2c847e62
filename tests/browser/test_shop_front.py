"""From an empty install to a branded shop, and a buyer's way through it to closing their account."""

import base64
import re
from io import BytesIO, StringIO

import openpyxl
import pytest
import zxingcpp
from django.core.management import call_command
from PIL import Image
from playwright.sync_api import expect

from apps.accounts.models import User
from apps.catalog.models import Product
from apps.storefront import commands
from apps.storefront.models import Consent
from tests.attachments.files import encoded
from tests.browser.admin import Staff
from tests.browser.shop import Shopper
from tests.factories import PASSWORD, BuyerFactory, SkuFactory, superuser
from tests.helpers import assert_consistent, by

pytestmark = pytest.mark.browser
# If it ran, its error would fail the test.
MARKUP = "<img src=x onerror=x()>"
PASTE = """(editor, html) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/html", html);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def picture(colour, size=(300, 300)):
    return {"name": f"{colour}.jpg", "mimeType": "image/jpeg", "buffer": encoded(colour=colour, size=size)}


def test_an_empty_install_becomes_a_branded_shop_with_a_described_product(new_page):
    output = StringIO()
    call_command("bootstrap", stdout=output)
    admin = Staff(new_page(), "admin", re.search(r"^  admin: (\S+)$", output.getvalue(), re.MULTILINE)[1])
    page = admin.page
    page.get_by_role("link", name="设置商城的名称").click()
    bank = {"bank_account_name": MARKUP, "bank_name": MARKUP, "bank_account_no": "62220000"}
    admin.fill({"name": MARKUP, "colour": "#a0261a", "service_phone": "0571 8888 1234", "icp_no": MARKUP, **bank})
    page.set_input_files("#id_logo", picture("red"))
    page.locator("[name=_save]").click()  # While the logo is still on its way.
    expect(page.get_by_role("link", name="查看商城")).to_be_visible()

    admin.open_list("用户协议与隐私政策")
    admin.press("发布隐私政策")
    page.get_by_role("textbox", name="正文").fill(f"我们收集{MARKUP}")
    admin.confirm()
    admin.add("商品分类", {"name": "水果"})
    admin.add("商品分类", {"name": MARKUP, "parent": "水果"})

    admin.open_list("商品")
    admin.press("新建商品")
    page.set_input_files("#id_pictures", picture("orange"))
    editor = page.get_by_role("textbox", name="图文详情")
    page.get_by_role("button", name="大标题").click()
    editor.press_sequentially("枝头熟")
    editor.press("Enter")
    editor.evaluate(PASTE, f"<p>坡地<a href='https://example.com'>种植</a></p>{MARKUP}<script>x()</script>")
    expect(page.locator(".fc-editor [role=status]")).to_contain_text("其他网站")
    page.set_input_files(".fc-editor [type=file]", [picture("green", (750, 9000)), picture("blue")])
    expect(editor.locator("img[src]")).to_have_count(2)
    editor.press_sequentially("产地直发")  # It must not replace the picture.
    admin.fill({"skus-0-name": "5 斤", "skus-0-price": "32.80", "skus-0-stock": "9", "category": f"水果 / {MARKUP}"})
    admin.confirm(name="脐橙", unit_code="箱", description=MARKUP)

    admin.open_list("轮播图")
    admin.press("新建轮播图")
    page.set_input_files("#id_image", picture("teal", (1200, 520)))
    admin.fill({"title": MARKUP, "product": "脐橙"})
    page.locator("[name=_save]").click()
    expect(page.get_by_text("成功添加了")).to_be_visible()

    buyer = Shopper(new_page, "/")
    shop = buyer.page
    expect(shop.locator("#title")).to_have_text(MARKUP)
    expect(shop.locator(".masthead img")).to_have_js_property("naturalWidth", 160)
    expect(shop.locator(".search button")).to_have_css("background-color", "rgb(160, 38, 26)")
    expect(shop.locator(".slide h2, footer > a")).to_have_text([MARKUP, MARKUP])
    buyer.tap("客服")
    expect(shop.locator(".dialog a")).to_have_attribute("href", "tel:0571-88881234")
    buyer.answer()
    buyer.tap("隐私政策")
    buyer.shows(f"我们收集{MARKUP}")
    buyer.tap("首页", "水果", MARKUP, "脐橙")
    buyer.shows(MARKUP, "坡地种植")
    expect(shop.locator(".rich h2")).to_have_text("枝头熟")
    expect(shop.locator(".rich a")).to_have_count(0)
    shop.locator(".rich h2").scroll_into_view_if_needed()
    expect(shop.locator(".rich img").first).to_have_js_property("naturalHeight", 9000)

    buyer.tap("分享")
    shop.context.grant_permissions(["clipboard-read", "clipboard-write"])
    buyer.tap("复制链接")
    buyer.shows("已复制")
    assert shop.evaluate("navigator.clipboard.readText()").endswith(f"/shop/s/product/{Product.objects.get().pk}")
    poster = Image.open(BytesIO(base64.b64decode(shop.locator("img.poster").get_attribute("src").partition(",")[2])))
    assert poster.getpixel((375, 375))[0] > 240  # The orange cover.
    friend = Shopper(new_page, zxingcpp.read_barcode(poster).text)
    friend.shows("脐橙", "¥32.80")
    assert Product.objects.get().details.count("<img") == 2
    assert_consistent()


def test_a_buyer_agrees_is_asked_again_takes_their_data_and_leaves(new_page):
    sku = SkuFactory(stocked=5)
    commands.publish_terms(by(superuser()), content="<p>First terms</p>")
    buyer = Shopper(new_page, "/shop/#/me")
    buyer.tap("去注册")
    buyer.fill(username="newcomer", password="abc12")
    buyer.find("注册").click()
    buyer.page.locator(".dialog summary").click()
    expect(buyer.page.get_by_text("First terms")).to_be_visible()
    buyer.answer(yes=False)
    assert not User.objects.filter(username="newcomer").exists()
    buyer.tap("注册")
    buyer.says("至少需要 8 个字符")
    buyer.fill(password=PASSWORD)
    buyer.tap("注册", "个人资料")
    buyer.shows("第 1 版")
    buyer.fill(name=MARKUP)
    buyer.tap("保存")
    buyer.shows(MARKUP)

    commands.publish_terms(by(superuser()), content="<p>Second terms</p>", changes="Refunds are quicker")
    buyer.page.goto(f"/shop/#/checkout?lines={sku.pk}x1")
    buyer.reload()
    buyer.shows("Refunds are quicker")
    buyer.tap("同意并继续", "新增地址")
    buyer.page.get_by_label("粘贴姓名").fill("王某某 138 0013 8000 浙江杭州西湖区文三路90号")
    buyer.tap("识别", "保存")
    buyer.shows("王某某 13800138000", "浙江省 杭州市 西湖区 文三路90号")
    assert [consent.agreement.edition for consent in Consent.objects.order_by("pk")] == [1, 2]
    buyer.tap("提交订单")

    buyer.page.goto("/shop/#/my-data")
    with buyer.page.expect_download() as download:
        buyer.find("下载文件").click()
    book = openpyxl.load_workbook(BytesIO(download.value.path().read_bytes()))
    assert "文三路90号" in [cell.value for cell in book["收货地址"][2]]
    buyer.open_account("个人资料", "注销账号", "1 笔订单未完结", "待付款", sku.product.name, "去付款", "取消订单")
    buyer.open_account("个人资料", "注销账号")
    buyer.fill(password="wrong")
    buyer.tap("注销账号")
    buyer.says("密码不正确")
    buyer.fill(password=PASSWORD)
    buyer.tap("注销账号")
    buyer.says("已注销")
    assert User.objects.exclude(closed_at=None).get().name == ""
    assert_consistent()


def test_back_returns_to_the_same_place_in_a_long_list(new_page):
    last = SkuFactory.create_batch(24, stocked=1)[0].product
    buyer = Shopper(new_page, "/shop/#/products")
    buyer.tap("加载更多")
    tile = buyer.page.locator(f"a[href='#/product/{last.pk}']")
    tile.scroll_into_view_if_needed()
    top = buyer.page.evaluate("scrollY")
    tile.click()
    buyer.shows("立即购买")
    assert buyer.page.evaluate("scrollY") == 0 < top
    buyer.page.go_back()
    expect(tile).to_be_in_viewport()
    buyer.reload()
    assert buyer.page.evaluate("scrollY") == top
    buyer.tap("我的")
    buyer.sign_in(BuyerFactory())
    assert buyer.page.evaluate("scrollY") == 0
