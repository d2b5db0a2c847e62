"""A flash purchase with double taps, a second tab, a wait in line and a payment that is given up."""

import pytest
from playwright.sync_api import expect

from apps.core.models import DemoClock
from apps.payments.models import Payment
from tests.browser.shop import Shopper
from tests.cloud import cycle
from tests.factories import PASSWORD, fund, funded_buyer

pytestmark = pytest.mark.browser
IN_LINE = {"status": 429, "json": {"code": "THROTTLED", "message": "In line.", "details": {"wait": 50}}}


def test_a_buyer_who_leaves_the_line_taps_twice_and_turns_back_from_paying(new_page, settings):
    settings.PAYMENT_METHODS = ["alipay_qr"]
    DemoClock.objects.create(complete=True, has_play_services=True)
    batch, user = cycle.batch_on_sale(), funded_buyer("100.00")
    buyer = Shopper(new_page, f"/shop/#/sale/{batch.activity_id}")
    buyer.tap("立即抢购")
    buyer.page.route("**/api/v1/auth/login", lambda route: route.fulfill(**IN_LINE), times=1)
    buyer.fill(username=user.username, password=PASSWORD)
    buyer.find("登录").click()
    buyer.says("排队")
    buyer.page.go_back()
    buyer.settle()
    expect(buyer.page.locator("#message")).to_be_hidden()

    buyer.tap("立即抢购")
    buyer.sign_in(user)
    buyer.shows("下单前请阅读")
    buyer.page.evaluate("dispatchEvent(new Event('blur'))")
    fund(user, "23.00")
    buyer.tap("同意并下单")
    buyer.shows("可用 ¥123.00")

    buyer.tap("支付宝")
    buyer.find("确认支付").click()
    buyer.page.wait_for_url("**/play-cashier/**")
    with buyer.page.expect_response("**/launch"):
        buyer.find("不支付").click()
    buyer.settle()
    assert "#/cashier/" in buyer.page.url
    buyer.page.locator("a[href^='#/pay/']").click()
    buyer.shows("可用")

    # One page script, so that a slow machine cannot stretch the gap between the taps.
    second_target = buyer.page.evaluate("""() => {
        const button = document.querySelector(".bar button"), { x, y, width, height } = button.getBoundingClientRect();
        const at = { clientX: x + width / 2, clientY: y + height / 2 };
        button.dispatchEvent(new MouseEvent("click", { ...at, detail: 1, bubbles: true }));
        return document.elementFromPoint(at.clientX, at.clientY).className;
    }""")
    assert second_target == "shield"
    buyer.says("支付成功")
    expect(buyer.page.locator(".shield")).to_have_count(0)
    assert Payment.objects.get(accepted=True).method == "balance"
