import pytest
from playwright.sync_api import expect

from tests.browser.admin import Staff
from tests.browser.devices import PHONE
from tests.cloud import offers
from tests.cloud.pickup.desk import clerk, statuses
from tests.factories import PASSWORD, staff, superuser
from tests.helpers import Api, assert_consistent, record_url

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


def test_a_pickup_from_voucher_to_completion(new_page):
    pickup = offers.awaiting_pickup()
    buyer = Api(pickup.user)
    lost = buyer.get(f"cloud/pickups/{pickup.pk}/voucher").json()
    buyer.post(f"cloud/pickups/{pickup.pk}/reissue")
    voucher = buyer.get(f"cloud/pickups/{pickup.pk}/voucher").json()
    buyers_phone = new_page(PHONE)
    buyers_phone.set_content(f'<img src="{voucher["qr_code"]}">')
    picture = buyers_phone.locator("img").screenshot(type="jpeg")

    desk = new_page(PHONE)
    desk.goto("/field/")
    desk.get_by_label("用户名").fill(clerk(pickup.pickup_point).username)
    desk.get_by_label("密码").fill(PASSWORD)
    desk.get_by_role("button", name="登录").click()
    expect(desk.locator("nav.menu button")).to_have_text(["自提核销", "上报异常"])
    desk.get_by_role("button", name="自提核销").click()

    def type_code(code):
        desk.get_by_label("扫描或输入买家的核销码").fill(code)
        desk.keyboard.press("Enter")

    def hand_over(quantity, message):
        desk.get_by_label("本次提货数量").fill(quantity)
        assert desk.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        desk.get_by_role("button", name="核销提货").click()
        expect(desk.locator("#message.good")).to_contain_text(message)

    type_code(lost["voucher_code"])
    expect(desk.locator("#message.bad")).to_contain_text("已重新签发")
    desk.get_by_role("button", name="知道了").click()
    desk.set_input_files("#photo", {"name": "voucher.jpg", "mimeType": "image/jpeg", "buffer": picture})
    expect(desk.locator(".big")).to_contain_text("待提 5")
    hand_over("4", "还可提 1")

    office = Staff(new_page(), superuser().username, PASSWORD)
    office.page.goto(record_url(pickup))
    office.run("冲销", reason="只取走两箱")
    reviewer = Staff(new_page(), staff("reviewer").username, PASSWORD)
    reviewer.open_queue("待复核的申请")
    expect(reviewer.page.get_by_text("再次领取").first).to_be_visible()
    reviewer.run("同意并执行")
    office.page.goto(record_url(pickup))
    office.run("核销提货", voucher_code=voucher["voucher_code"], quantity="2")
    office.sees_status("部分已提")

    type_code(voucher["voucher_code"].lower())
    hand_over("3", "已全部提完")
    type_code(voucher["voucher_code"])
    expect(desk.locator("#message.bad")).to_contain_text("已没有可提的商品")
    assert voucher["voucher_code"] not in desk.evaluate("JSON.stringify(localStorage)")
    assert statuses(pickup) == ("verified", "completed", "completed")
    assert_consistent()
