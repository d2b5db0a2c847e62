"""A merchant's first goods, from its application to the money in its bank."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from apps.cloud.supply.models import Supply
from apps.wallets.models import Withdrawal
from tests.browser.admin import Staff
from tests.cloud import cycle
from tests.factories import PASSWORD, MerchantFactory, WarehouseFactory, staff
from tests.helpers import Time, assert_consistent, run_jobs
from tests.portal.merchants import colleague

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


class Merchant(Staff):
    """Signs in at the admin's address, as someone with an old bookmark would."""

    def open_list(self, name):
        self.page.locator("#nav-sidebar").get_by_text(name, exact=True).last.click()
        self.page.wait_for_load_state()


def test_a_merchant_from_application_to_withdrawal(new_page):
    time, warehouse = Time(), WarehouseFactory(name="中心仓")
    merchant = Merchant(new_page(), colleague(MerchantFactory(name="山坡果园")).username, PASSWORD)
    platform = Staff(new_page(), staff("operator", "warehouse", "reviewer", "finance").username, PASSWORD)
    page = merchant.page
    assert page.url.endswith("/merchant/")

    # Goods and stock.
    variant = {"skus-0-name": "5 kg", "skus-0-price": "15", "skus-0-stock": "40"}
    merchant.run("添加商品", name="脐橙", unit_code="箱", **variant)
    merchant.run("填写农业资料", origin_code="余杭区", public_description="山地种植")
    merchant.open_list("首页")

    # The application is rejected, corrected and approved.
    merchant.run("新建供货申请", sku="脐橙", supply_price="9", proposed_qty="40")
    merchant.run("提交审核")
    platform.open_queue("待审核供货")
    platform.run("驳回", reason="供货价偏高")
    merchant.open_queue("被驳回的供货申请")
    expect(page.get_by_text("驳回原因：供货价偏高")).to_be_visible()
    merchant.run("编辑", supply_price="6")
    merchant.run("提交审核")
    platform.open_queue("待审核供货")
    platform.run("审核", warehouse=warehouse.name)

    merchant.open_queue("待预占库存")
    merchant.run("预占库存")
    merchant.run("登记发货", carrier="自送")
    platform.open_first("供货单")
    platform.run("收货验收", accepted_qty="40")
    page.reload()
    merchant.sees_status("已验收")

    # Thirty are sold, and consigned by their buyers.
    batch = cycle.batch_on_sale(40, supply=Supply.objects.get())
    for quantity in (10, 20):
        cycle.paid(batch, quantity)
    time.advance(days=4)
    merchant.open_list("首页")
    expect(page.locator(".fc-tile", has_text="待结算供货货款")).to_contain_text("¥180.00")
    for days in (8, 2):
        time.advance(days=days)
    merchant.open_list("月度汇总")
    expect(page.locator(".fc-table tbody tr")).to_contain_text("180.00")
    merchant.press("查看并导出明细")
    page.get_by_role("button", name="导出").click()
    expect(page.get_by_role("status")).to_contain_text("等待执行")
    run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="下载结果").click()
    assert download.value.suggested_filename.endswith(".xlsx")

    # The money.
    merchant.open_list("首页")
    expect(page.locator(".fc-tile", has_text="可提现余额")).to_contain_text("¥180.00")
    account = {"account_name": "山坡果园", "account_no": "6222 0000 1111 2222", "bank_name": "示例银行"}
    merchant.run("申请提现", amount="150", account_type="银行账户", **account)
    reviewer = Staff(new_page(), staff("reviewer").username, PASSWORD)
    reviewer.open_queue("待审核提现")
    reviewer.run("通过")
    platform.open_list("提现单")
    platform.run("生成打款批次")
    platform.open_first("提现单")
    platform.run("登记打款成功", reference="BANK-1")
    merchant.open_first("提现单")
    merchant.sees_status("已打款")
    merchant.open_list("首页")
    expect(page.locator(".fc-tile", has_text="可提现余额")).to_contain_text("¥30.00")
    assert Withdrawal.objects.get().amount == Decimal("150.00")
    assert_consistent()
