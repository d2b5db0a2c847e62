"""What a buyer typed is what is sent, and what a screen promises is what happens."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from apps.accounts.commands import edit_profile
from apps.orders.models import AfterSale, CartLine, GroupOrder
from tests.browser.shop import Shopper
from tests.cloud import cycle, offers
from tests.factories import BuyerFactory, SkuFactory, funded_buyer
from tests.farm.harvest import season
from tests.fulfillment import deliveries
from tests.helpers import Api, by, corrupt, fresh
from tests.orders import shop

pytestmark = pytest.mark.browser


def signed_in_at(new_page, address, user):
    buyer = Shopper(new_page, f"/shop/#/{address}")
    buyer.sign_in(user)
    return buyer


def test_giving_up_produce_files_the_quantity_that_was_typed(new_page):
    (right,) = season.garden("20", price=Decimal("2400.00"), service_rate=4000).rights
    buyer = signed_in_at(new_page, f"right/land/{right.pk}", right.user)
    buyer.tap("放弃部分产出")
    buyer.fill(quantity="20", reason="Away")
    buyer.shows("¥1440.00")
    buyer.page.route("**/refund-quote?*", lambda route: route.abort())
    with buyer.page.expect_event("requestfailed"):  # Or the quote that follows typing might come after `reconnect`.
        buyer.fill(quantity="5")
    buyer.tap("提交申请")
    buyer.says("请检查网络")
    buyer.reconnect()
    buyer.tap("提交申请")
    buyer.shows("5 千克", "¥360.00")
    assert not AfterSale.objects.exists()
    buyer.tap("提交申请")
    assert AfterSale.objects.get().amount == Decimal("360.00")


def test_a_harvest_that_awaits_its_address_is_not_on_its_way_and_has_one_unit(new_page):
    garden = season.garden("20", unit="jin")
    season.allocate(season.passed(garden.source, "10"))
    (right,) = garden.rights
    corrupt(right.farm, district_code="330110", public_address="浙江省杭州市余杭区径山镇")
    buyer = signed_in_at(new_page, f"right/land/{right.pk}", right.user)
    buyer.shows("等您确认地址或付运费20 斤", "Tomato 20 斤", "浙江省 杭州市 余杭区 径山镇")
    text = buyer.page.locator("#screen").inner_text()
    assert ("配送中" in text, "千克" in text, text.count("余杭区")) == (False, False, 1)
    buyer.tap("待确认地址")
    expect(buyer.page.locator("#screen")).not_to_contain_text("千克")


def test_freight_shows_its_amount_and_its_cashier_says_what_it_cancels(new_page):
    purchase = offers.paid_with_choices(3)
    deliveries.saved_address(purchase.user)
    buyer = signed_in_at(new_page, f"purchase/{purchase.pk}", purchase.user)
    buyer.tap("邮寄到家", "确认选择", "寄到这里")
    buyer.page.goto(f"/shop/#/purchase/{purchase.pk}")
    buyer.tap("支付运费 ¥12.00")
    expect(buyer.page.locator("#screen")).not_to_contain_text("取消订单")
    buyer.find("暂不邮寄").click()
    buyer.answer("商品仍然是您的")
    buyer.tap("邮寄到家", "确认选择", "寄到这里", "确认支付")
    buyer.shows("合计¥42.00", purchase.order.order_no)


def test_the_choice_after_a_refund_promises_what_is_left(new_page):
    purchase = cycle.paid(cycle.batch_on_sale(activity_unit_price=Decimal("36.80")), 3)
    buyer = signed_in_at(new_page, f"purchase/{purchase.pk}", purchase.user)
    shop.refund(purchase.order, 1)
    buyer.tap("确认选择")
    buyer.says("还剩 2 件")
    buyer.shows("¥58.88", "× 2")
    assert "88.32" not in buyer.page.locator("#screen").inner_text()
    buyer.find("确认选择").click()
    buyer.answer("¥58.88")
    assert fresh(purchase).holding.initial_qty == 2


def test_a_message_to_the_merchant_stays_with_the_buyer_who_typed_it(new_page):
    first, second, checkout = BuyerFactory(), BuyerFactory(), f"checkout?lines={shop.goods().pk}x1"
    deliveries.saved_address(first), deliveries.saved_address(second)
    buyer = signed_in_at(new_page, checkout, first)
    remark = buyer.page.get_by_label("留言")
    remark.fill("Door code 1234")
    buyer.reload()
    expect(remark).to_have_value("Door code 1234")
    buyer.page.goto("/shop/#/me")
    buyer.tap("退出")
    buyer.page.goto(f"/shop/#/{checkout}")
    buyer.sign_in(second)
    expect(remark).to_have_value("")
    remark.fill("Ring twice")
    buyer.tap("提交订单")
    assert GroupOrder.objects.get().orders.get().note == "Ring twice"
    buyer.page.goto(f"/shop/#/{checkout}")
    expect(remark).to_have_value("")


def test_the_cart_counts_every_tap_and_its_cashier_explains_two_shops(new_page):
    user, pears, rice = funded_buyer(), shop.goods("10.00"), shop.goods("7.00")
    deliveries.saved_address(user)
    shop.coupon(user, "3.00"), shop.coupon(user, "6.00")
    for sku in (rice, pears):
        Api(user).post("cart", {"sku_id": sku.pk, "quantity": "1"})
    buyer, held = signed_in_at(new_page, "cart", user), []
    expect(buyer.page.locator("section.card h3").first).to_contain_text(pears.product.merchant.name)
    buyer.page.route("**/quantity", lambda route: held.append(route), times=1)
    buyer.find("+").click(click_count=5)
    buyer.shows("¥67.00")
    expect(buyer.page.locator("#tabs .counted")).to_have_attribute("data-count", "7")
    with buyer.page.expect_response(lambda reply: reply.request.post_data == '{"quantity":"6"}'):
        held[0].continue_()
    assert CartLine.objects.get(sku=pears).quantity == 6

    buyer.page.route("**/quantity", lambda route: route.abort(), times=1)
    buyer.tap("+")
    buyer.says("没有保存")
    expect(buyer.page.get_by_label("数量").first).to_have_value("6")
    buyer.page.get_by_label("数量").last.fill("4")
    buyer.tap("去结算")
    buyer.shows("× 6", "× 4", "-¥6.00", "¥82.00")
    buyer.tap("不使用")
    buyer.shows("合计¥88.00")
    buyer.tap("提交订单")

    buyer.page.goto("/shop/#/orders")
    buyer.tap("待付款", rice.product.name)
    buyer.shows("合计¥28.00", "另外 1 笔订单合并付款，共 ¥88.00")
    buyer.tap("去付款")
    buyer.shows("这 2 笔订单是一起下的", "¥60.00", "¥28.00", "取消这 2 笔订单")
    buyer.tap("确认支付", "待发货")
    expect(buyer.page.locator("a.card")).to_have_count(2)
    expect(buyer.page.locator("#tabs .counted")).to_have_attribute("data-count", "")


def test_the_price_follows_the_size_and_a_guests_choice_lasts_over_signing_in(new_page):
    small = shop.goods("32.80")
    large = SkuFactory(product=small.product, name="10 kg", price=Decimal("59.80"), stocked=2)
    buyer = Shopper(new_page, f"/shop/#/product/{small.product_id}")
    buyer.tap("10 kg", "+", "+")
    expect(buyer.page.locator(".price.big")).to_have_text("¥59.80")
    buyer.says("最多 2")
    buyer.tap("加入购物车")
    buyer.sign_in(BuyerFactory())
    expect(buyer.page.locator(".bar .counted")).to_have_attribute("data-count", "2")
    expect(buyer.page.locator(".price.big")).to_have_text("¥59.80")
    assert list(CartLine.objects.values_list("sku", "quantity")) == [(large.pk, 2)]


def test_refusals_and_wallet_rows_are_in_the_buyers_words(new_page):
    order = shop.paid({(sku := shop.goods()): 1})
    buyer = signed_in_at(new_page, "wallet", order.user)
    buyer.tap(f"{sku.product.name}{order.order_no}")
    buyer.shows(order.receiver_address)
    buyer.page.goto("/shop/#/checkout?lines=")
    buyer.shows("还没有选择商品")
    buyer.page.goto("/shop/#/address/new")
    buyer.fill(**cycle.ADDRESS | {"phone": "1380013800"})
    buyer.tap("保存")
    buyer.says("手机号：")

    deliveries.saved_address(order.user)
    for phone in ("13800138000", "13800138001"):
        edit_profile(by(order.user), phone=phone)
    buyer.page.goto(f"/shop/#/checkout?lines={sku.pk}x1")
    expect(buyer.page.get_by_role("button", name="提交订单")).to_be_disabled()
