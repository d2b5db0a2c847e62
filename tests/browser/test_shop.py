"""Buyers in the phone shop. What staff do in between is done by commands."""

from datetime import timedelta
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from apps.accounts.models import User
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.pickup.vouchers import voucher_code
from apps.core import clock
from apps.farm.land.models import LandOrder
from apps.orders.models import GroupOrder
from apps.payments.models import Payment
from apps.wallets.models import Withdrawal
from tests.attachments.files import encoded
from tests.browser.shop import Shopper
from tests.cloud import cycle, offers
from tests.factories import PASSWORD, BuyerFactory, fund, funded_buyer, staff
from tests.farm import production, rights
from tests.farm.harvest import season
from tests.fulfillment import deliveries
from tests.helpers import Api, Time, assert_consistent, corrupt, fresh, record_url, run_jobs, signed_in
from tests.incidents.remedies import cases
from tests.orders import shop
from tests.payments.fixtures import gateway, pay_online  # noqa: F401

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"


def test_from_a_shared_link_to_a_payout(new_page):
    time = Time()
    time.skip(days=3)  # The phone's own clock is now wrong.
    batch = cycle.batch_on_sale(4, starts_in=timedelta(minutes=30))
    shared = signed_in(staff("operator")).get(record_url(batch.activity)).context["share_link"]
    buyer = Shopper(new_page, shared.removeprefix("http://testserver"))
    buyer.shows("距开抢 00:2", "剩余 4 / 4", "80%")
    time.skip(seconds=(batch.sale_start_at - clock.now()).total_seconds() - 3)
    buyer.reload()
    buyer.shows("距结束")
    buyer.page.get_by_label("数量").fill("4")
    buyer.tap("立即抢购", "去注册")
    buyer.fill(username="newcomer", password=PASSWORD)
    buyer.tap("注册")
    buyer.shows("您支付 40.00 元，只能收回 32.00 元")

    buyer.lose_answers("cloud/purchases")
    buyer.find("同意并下单").dblclick()
    buyer.shows("没有收到回复")
    buyer.reconnect()
    buyer.reload()
    buyer.tap("重试")
    buyer.shows("不足以支付")
    assert Purchase.objects.get().purchase_qty == 4

    user = User.objects.get(username="newcomer")
    fund(user, "40.00")
    buyer.reload()
    buyer.tap("确认支付 ¥40.00", "确认选择", "查看代销进度")
    buyer.shows("等待开始代销", "暂无结算记录")
    time.advance(hours=1)
    cycle.resell(time, fresh(batch), 2, price=Decimal("15.00"))
    run_jobs()
    buyer.reload()
    buyer.shows("2 / 4（50%）", "+¥20.00", "+¥6.00", "整批利润的 60% 归持有人", "已计入余额")
    buyer.tap("钱包", "提现")
    buyer.fill(amount="26", account_type="alipay", account_name="Newcomer", account_no="13800138000")
    buyer.tap("提交申请")
    buyer.shows("¥26.00", "待审核")
    assert (Withdrawal.objects.get().amount, cycle.balance(user)) == (26, 0)
    assert_consistent()


def test_from_a_land_plan_to_a_received_parcel(new_page):
    plot = rights.plot()
    plan = rights.land_plan(plot, promised_qty=Decimal(10), promised_unit="kg", freight_template=season.by_weight())
    buyer = Shopper(new_page)
    buyer.tap(plan.name, "Tomato", "立即购买")
    buyer.sign_in(funded_buyer())
    buyer.find("同意并下单").dblclick()
    buyer.settle()
    right = LandOrder.objects.get()
    assert right.status == "unpaid"
    buyer.tap("确认支付")
    buyer.shows("待分配")
    buyer.tap("取消并全额退款")
    buyer.shows(f"¥{plan.price}")

    rights.confirm(rights.reserve(fresh(right), plot))
    source = production.running_batch(fresh(right))
    production.published_record(source, content=MARKUP)
    (allocation,) = season.allocate(season.passed(source, "10"))
    buyer.tap("我的农场", plan.name)
    buyer.shows(plot.plot_no, MARKUP)
    buyer.tap("待确认地址", "确认收货地址", "新增地址")
    buyer.fill(**cycle.ADDRESS)
    buyer.tap("保存")
    buyer.shows("1 Example Road", "¥28.00")
    buyer.tap("寄到这里", "支付运费", "确认支付 ¥28.00")
    buyer.shows("待出库")
    parcel = season.sent(allocation)
    run_jobs()
    buyer.open_account("消息", parcel.tracking_no, "确认收货")
    buyer.shows("签收时间")
    buyer.tap("查看订单")
    buyer.shows("已交付 10 / 10 千克")
    assert_consistent()


def test_the_cart_a_coupon_an_online_payment_and_a_refund(new_page, gateway, settings):  # noqa: F811
    settings.PAYMENT_METHODS = ["alipay_qr"]
    sku, user = shop.goods(freight="8.00"), BuyerFactory()
    corrupt(sku.product, name=MARKUP)
    shop.offer("5.00")
    deliveries.saved_address(user)
    buyer = Shopper(new_page)
    buyer.tap("先领券")
    buyer.sign_in(user)
    buyer.tap("领取", "首页")
    buyer.fill(q="nothing like it")
    buyer.tap("搜索")
    buyer.shows("没有找到")
    buyer.tap("首页", MARKUP, "加入购物车", "购物车", "+", "去结算")
    buyer.shows("-¥5.00", "¥25.00")
    buyer.tap("提交订单", "支付宝", "确认支付")
    expect(buyer.page.locator("img.code")).to_be_visible()
    pay_online(gateway, Payment.objects.get())
    buyer.shows("待发货")
    deliveries.saved_address(user, detail="2 Other Road")
    buyer.tap("修改地址", "2 Other Road", "寄到这里", "查看订单")
    buyer.shows("待发货", "2 Other Road")

    shipped = shop.ship(GroupOrder.objects.get().orders.get())
    buyer.reload()
    buyer.shows("Courier", shipped.fulfillments.get().packages.get().tracking_no)
    buyer.tap("确认收货", "申请退款")
    expect(buyer.page.locator("input:checked")).to_have_count(0)
    buyer.tap("退货退款", "+")
    buyer.shows("¥7.50")
    buyer.page.set_input_files("input[type=file]", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": encoded()})
    expect(buyer.page.locator(".photos img")).to_have_count(1)
    buyer.settle()
    buyer.fill(reason="Bruised")
    buyer.tap("提交申请")
    buyer.shows("待审核", "¥7.50")
    expect(buyer.page.locator(".photos img")).to_have_count(1)
    shop.allow_return(GroupOrder.objects.get().orders.get().after_sales.get())
    buyer.reload()
    buyer.fill(carrier="Courier", tracking_no="T200002")
    buyer.tap("我已寄出")
    buyer.shows("退货途中")
    buyer.page.locator("summary").click()
    buyer.fill(tracking_no="SF1234567890")
    buyer.page.locator("details button").click()
    buyer.shows("SF1234567890")
    buyer.tap("购物车")
    buyer.shows("购物车还是空的")


def test_an_order_is_not_called_refunded_before_the_provider_has_paid(new_page, gateway, settings):  # noqa: F811
    settings.PAYMENT_METHODS = ["alipay_qr"]
    user = BuyerFactory()
    group = shop.placed({shop.goods(): 1}, user)
    buyer = Shopper(new_page, f"/shop/#/order/{group.orders.get().pk}")
    buyer.sign_in(user)
    buyer.tap("去付款", "支付宝", "确认支付")
    expect(buyer.page.locator("img.code")).to_be_visible()
    pay_online(gateway, Payment.objects.get())
    buyer.shows("待发货")
    shop.refund(group.orders.get())
    buyer.reload()
    expect(buyer.page.locator(".banner")).to_have_text("退款中")
    expect(buyer.page.locator("#screen")).not_to_contain_text("已退款")
    assert Api(user).get("orders").json()["results"][0]["refund_on_its_way"]
    run_jobs()
    buyer.reload()
    expect(buyer.page.locator(".banner")).to_have_text("已退款")


def test_shipping_pickup_and_what_goes_wrong(new_page):
    user, batch = funded_buyer(), offers.batch_with_choices()
    shipped, collected = cycle.paid(batch, 5, user), cycle.paid(batch, 1, user)
    deliveries.saved_address(user)
    buyer = Shopper(new_page, f"/shop/#/purchase/{shipped.pk}")
    buyer.sign_in(staff("operator"))
    buyer.says("工作人员账号")
    buyer.sign_in(user)
    buyer.tap("邮寄到家", "确认选择", "寄到这里", "确认支付 ¥16.00", "查看物流")
    buyer.shows("待出库")
    buyer.open_account("秒杀订单", "待选择", "自提", "确认选择", "在这里自提", "查看自提凭证", "更换核销码")
    pickup = fresh(collected).pickup
    assert pickup.voucher_version == 2
    buyer.shows(voucher_code(pickup))

    buyer.page.route("**/api/v1/**", lambda route: route.abort())
    buyer.tap("查看订单")
    buyer.shows("请检查网络")
    buyer.reconnect()
    buyer.tap("重试")
    buyer.shows("待自提")
    buyer.page.goto(f"/shop/#/purchase/{cycle.paid(batch).pk}")
    buyer.shows("找不到这个页面")
    user.auth_token_set.all().delete()
    buyer.open_account()
    buyer.shows("还没有账号")


def test_a_buyer_declines_one_offer_and_accepts_the_next(new_page):
    incident, right, spare = cases.dead_sheep()
    first = cases.offered(incident, "replace", right, asset=spare)
    buyer = Shopper(new_page, "/shop/#/farm")
    buyer.sign_in(right.user)
    buyer.tap("等您答复", "我不同意")
    buyer.shows("We are sorry.")
    buyer.fill(remark="Let me think")
    buyer.tap("拒绝并等待")
    buyer.shows("您已拒绝")
    assert fresh(first).buyer_remark == "Let me think"

    cases.offered(fresh(incident), "replace", right, asset=spare)
    buyer.open_account("等您答复", "接受方案")
    run_jobs()
    buyer.tap("查看订单")
    buyer.shows(spare.ear_tag)


def test_paying_needs_no_clock_waits_out_a_crowd_and_sends_one_check_at_a_time(new_page, gateway, settings):  # noqa: F811
    settings.PAYMENT_METHODS = ["alipay_qr"]
    group = shop.placed({shop.goods(): 1})
    buyer = Shopper(new_page, f"/shop/#/pay/order/{group.pk}")
    buyer.page.clock.install()
    buyer.page.route("**/api/v1/clock", lambda route: route.abort())
    crowded = {"status": 429, "json": {"code": "THROTTLED", "message": "Too many requests."}}
    buyer.page.route("**/api/v1/auth/login", lambda route: route.fulfill(**crowded), times=1)
    buyer.sign_in(group.user)
    buyer.tap("支付宝", "确认支付")
    expect(buyer.page.locator("img.code")).to_be_visible()

    buyer.page.evaluate("""() => {
        const send = fetch, answered = new Promise((answer) => Object.assign(window, { answer, checks: 0 }));
        const held = (path) => path.endsWith("/check") && ++window.checks && answered;
        window.fetch = async (path, request) => (await held(path), send(path, { ...request, signal: null }));
    }""")
    buyer.page.clock.run_for(20_000)
    buyer.find("我已").click()
    buyer.page.clock.run_for(5_000)
    assert buyer.page.evaluate("checks") == 1
    pay_online(gateway, Payment.objects.get())
    buyer.page.evaluate("answer()")
    buyer.shows("待发货")
