import pytest
from playwright.sync_api import expect

from apps.accounts.commands import grant_duty, revoke_duty
from apps.cloud.supply.commands import dispatch_supply
from tests.accounts.desk import on_duty
from tests.browser.devices import PHONE
from tests.browser.field import FieldPhone
from tests.cloud import cycle
from tests.farm.harvest import season
from tests.helpers import assert_consistent, by, fresh
from tests.orders import shop

pytestmark = pytest.mark.browser


def test_a_day_at_the_desk_while_the_duties_change(new_page):
    order, harvest = shop.paid({shop.goods(): 2}), season.reported(season.garden("10").source, "10")
    delivery = dispatch_supply(cycle.root(), cycle.reserved_supply(10), quantity=10)
    user = on_duty("platform_support", "pickup")
    phone = FieldPhone(new_page(PHONE), user)
    page, menu = phone.page, phone.page.locator("nav.menu button")

    def come_back_to_the_page():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    expect(menu).to_have_text(["订单与买家"])
    phone.tap("订单与买家")
    page.fill("[name=q]", order.order_no)
    phone.tap("搜索", order.order_no, "更正地址")
    page.fill("[name=detail]", "山路 9 号")
    grant_duty(by(None), user, duty_code="inspection")
    come_back_to_the_page()
    expect(page.get_by_text("你的职责已变更")).to_be_visible()
    page.fill("[name=reason]", "门牌号填错")
    phone.tap("更正地址")
    phone.shows("山路 9 号")
    phone.tap("申请退款")
    page.fill("[type=number]", "1")
    page.fill("[name=reason]", "少要一箱")
    phone.tap("申请退款")
    phone.says("¥10.00")

    phone.tap("回到菜单", "供货验收", delivery.delivery_no)
    page.fill("[name=accepted_qty]", "9")
    phone.tap("核对数量")
    phone.shows("短少")
    phone.tap("提交验收", "返回", "产出质检", harvest.output_no)
    page.fill("[name=qualified_qty]", "10")
    phone.tap("提交", "返回")
    assert (fresh(delivery.supply).accepted_qty, fresh(harvest).available_qty) == (9, 10)

    phone.tap("订单与买家")
    page.fill("[name=q]", "138")
    revoke_duty(by(None), user.duties.get(duty_code="platform_support"), reason="调岗")
    come_back_to_the_page()
    expect(menu).to_have_text(["供货验收", "产出质检"])
    phone.tap("切换到")
    expect(menu).to_have_text(["自提核销", "上报异常"])
    assert_consistent()
