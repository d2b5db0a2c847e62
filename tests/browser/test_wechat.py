"""A buyer inside WeChat and in a phone's browser, against the providers' stand-ins."""

from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from apps.accounts.models import User
from apps.cloud.purchases.models import Purchase
from apps.orders.models import CartLine, GroupOrder
from apps.payments.models import Payment
from tests.browser.devices import in_wechat
from tests.browser.shop import Shopper
from tests.cloud import cycle
from tests.factories import BuyerFactory, fund, staff
from tests.helpers import assert_consistent, fresh, record_url, signed_in
from tests.orders import shop
from tests.payments import gateway as stand_ins
from tests.payments.fixtures import gateway, set_up_sms, set_up_wechat  # noqa: F401

pytestmark = pytest.mark.browser
PHONE = "13800138000"
BRIDGE = Path(stand_ins.__file__).with_name("bridge.js").read_text()


@pytest.fixture
def providers(gateway, settings, live_server):  # noqa: F811
    settings.PUBLIC_URL = live_server.url
    gateway.register(live_server.url)
    set_up_wechat(settings, gateway, mini_program=False)
    return gateway


@pytest.fixture
def opened_in_wechat(new_page, providers):
    return lambda address, person="alice": Shopper(
        new_page, address, in_wechat(person), BRIDGE.replace("GATEWAY", providers.url)
    )


def shared_link():
    return signed_in(staff("operator")).get(record_url(cycle.batch_on_sale(4).activity)).context["share_link"]


def type_code(buyer, sms):
    buyer.fill(phone=PHONE)
    buyer.tap("获取验证码")
    buyer.shows("验证码已发往", "秒后重发")
    buyer.fill(code=sms.last_code(PHONE))


def unpaid_order(user):
    return f"/shop/#/pay/order/{shop.placed({shop.goods(): 1}, user).pk}"


def test_from_a_shared_link_to_a_paid_flash_order_with_no_form(opened_in_wechat):
    buyer = opened_in_wechat(shared_link())
    buyer.tap("立即抢购", "同意并下单")
    expect(buyer.page.locator(".option")).to_have_text(["微信支付"])
    buyer.tap("确认支付 ¥10.00")
    buyer.page.locator("#wechat-sheet").get_by_text("确认支付").click()
    buyer.shows("确认选择")
    assert (buyer.taps + 1, Purchase.objects.get().status, "code=" in buyer.page.url) == (4, "awaiting_choice", False)
    assert_consistent()


def test_with_a_phone_check_wechats_consent_and_an_account_from_before(opened_in_wechat, providers, settings):
    sms, regular = set_up_sms(settings, providers), fund(BuyerFactory(verified_phone=PHONE), "1.00")
    set_up_wechat(settings, providers)
    buyer = opened_in_wechat(shared_link())
    buyer.tap("立即抢购", "用微信继续", "允许")
    buyer.shows("一个手机号对应一个账号")
    before = buyer.taps
    type_code(buyer, sms)
    buyer.tap("验证并继续")
    buyer.taps = before
    buyer.tap("同意并下单", "确认支付 ¥10.00")
    buyer.page.locator("#wechat-sheet").get_by_text("确认支付").click()
    buyer.shows("确认选择")
    assert (buyer.taps + 1, Purchase.objects.get().user, User.objects.filter(kind="buyer", is_active=True).count()) == (
        6,
        regular,
        1,
    )


def test_a_password_account_pays_in_anyones_wechat_without_being_linked_to_it(opened_in_wechat):
    user = BuyerFactory()
    buyer = opened_in_wechat(f"/shop/#/sign-in?way=password&next={unpaid_order(user).partition('#/')[2]}", "bob")
    buyer.sign_in(user)
    buyer.tap("确认支付")
    buyer.page.locator("#wechat-sheet").get_by_text("关闭").click()
    buyer.shows("没有扣款")
    buyer.tap("前往支付")
    buyer.page.route("**/check", lambda route: route.abort())
    buyer.page.locator("#wechat-sheet").get_by_text("确认支付").click()
    buyer.shows("不要再次支付")
    buyer.reconnect()
    buyer.shows("待发货")
    assert (Payment.objects.get().payer, user.wechat_identities.count()) == ("o2-bob", 0)
    buyer.open_account("退出登录")
    buyer.shows("用微信继续")


def test_what_a_guest_adds_to_the_cart_is_added_once_after_the_silent_sign_in(opened_in_wechat):
    buyer = opened_in_wechat(f"/shop/#/product/{shop.goods().product_id}")
    buyer.tap("+", "加入购物车")
    buyer.says("购物车")
    buyer.reload()
    assert CartLine.objects.get().quantity == 2


def test_a_code_in_a_link_that_was_passed_on_signs_nobody_in(opened_in_wechat, providers):
    buyer = opened_in_wechat(f"/shop/?code={providers.apps.web_code('mallory')}&state=guess#/me")
    buyer.shows("微信用户")
    assert [identity.openid for identity in User.objects.get(kind="buyer").wechat_identities.all()] == ["o2-alice"]


def test_wechat_h5_in_a_phones_browser_after_a_failure_and_a_long_wait(new_page, providers, settings):
    sms, user = set_up_sms(settings, providers, "aliyun"), BuyerFactory(verified_phone=PHONE)
    buyer = Shopper(new_page, unpaid_order(user))
    type_code(buyer, sms)
    buyer.tap("登录")
    expect(buyer.page.locator(".option")).to_have_text(["微信支付", "支付宝"])
    providers.wechat.fail("create", "SYSTEM_ERROR")
    buyer.tap("确认支付")
    buyer.shows("未能受理", "更换支付方式")
    buyer.tap("前往支付", "放弃", "我已完成支付")
    buyer.says("还没有收到这笔付款")

    next_visit = buyer.page.context.new_page()
    next_visit.goto("/shop/")
    expect(next_visit.locator("form.search")).to_be_visible()
    next_visit.close()

    providers.wechat.now += timedelta(minutes=6)
    buyer.tap("前往支付")
    expect(buyer.page.locator("h1")).to_have_text("¥10")
    buyer.tap("确认支付")
    buyer.shows("待发货")
    assert Payment.objects.get().method == "wechat_h5"


def test_a_top_up_from_the_cashier_returns_to_the_order(new_page, providers):
    user = fund(BuyerFactory(), "4.00")
    buyer = Shopper(new_page, unpaid_order(user))
    buyer.sign_in(user)
    buyer.tap("充值")
    expect(buyer.page.locator("[name=amount]")).to_have_value("6.00")
    buyer.fill(method="alipay_wap")
    buyer.tap("充值", "确认付款")
    buyer.shows("可用 ¥10.00")
    buyer.tap("确认支付")
    assert (fresh(GroupOrder.objects.get()).pay_method, cycle.balance(user)) == ("balance", 0)
