"""From an empty database to a closed batch: staff in the admin, buyers on the API."""

import re
from io import StringIO

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from tests.browser.admin import Staff, in_hours
from tests.browser.buyer_api import Buyer
from tests.cloud.cycle import ADDRESS
from tests.helpers import Time, assert_consistent, run_jobs

pytestmark = pytest.mark.browser


def test_one_lot_of_goods_from_supply_to_buyback(new_page):
    output, time = StringIO(), Time()
    call_command("bootstrap", stdout=output)
    passwords = dict(re.findall(r"^  (\w+): (\S+)$", output.getvalue(), re.MULTILINE))
    admin, reviewer = (Staff(new_page(), name, passwords[name]) for name in ("admin", "reviewer"))

    # 1. Master data, buyers and their money.
    admin.add("商户", {"name": "山坡果园"})
    admin.open_list("商品")
    variant = {"skus-0-name": "5 kg", "skus-0-price": "150", "skus-0-stock": "40"}
    admin.run("新建商品", merchant="山坡果园", name="脐橙", unit_code="箱", **variant)
    admin.add("农场", {"name": "一号农场", "public_address": "赣州", "longitude": "114.93", "latitude": "25.83"})
    admin.run("启用")
    admin.add("仓库", {"farm": "一号农场", "name": "中心仓"})
    first, second, shopper = (Buyer(new_page(), name) for name in ("first", "second", "shopper"))
    for name in ("first", "second", "shopper"):
        admin.open_list("人工充值")
        admin.run("申请充值", user=name, amount="3000", reference=f"BANK-{name}")
        reviewer.open_queue("待审核充值")
        reviewer.run("通过")
    assert first.get("wallet")["balance"] == "3000.00"

    # 2. Supply.
    admin.open_list("供货单")
    admin.run("新建供货申请", sku="脐橙", supply_price="60", proposed_qty="40")
    admin.run("提交审核")
    reviewer.open_queue("待审核供货")
    reviewer.run("审核", warehouse="中心仓")
    admin.open_first("供货单")
    admin.run("预占库存")
    admin.run("登记发货", carrier="自送")
    admin.run("收货验收", accepted_qty="38", rejected_qty="1")
    admin.sees_status("已验收")

    # 3. Activity.
    admin.open_list("活动")
    admin.run("新建活动", name="脐橙秒杀", start_at=in_hours(1), end_at=in_hours(3))
    rules = {"activity_unit_price": "100", "activity_qty": "38", "per_user_limit": "20", "user_profit_rate": "60"}
    admin.run("添加 SKU", supply="脐橙", settlement_mode="本金和收益按节点结算", buyback_rate="80", **rules)
    admin.run("核验来源")
    admin.press("发布")
    expect(admin.page.get_by_text("3,040.00").first).to_be_visible()
    admin.confirm()
    time.advance(hours=1)

    # 4 and 5. Flash orders: one cancelled, one left to lapse, two paid. One buyer chooses, one does not.
    second.post(f"group-orders/{second.flash_order(5)['group_order']['id']}/cancel")
    shopper.flash_order(2)
    chosen = first.flash_order(20)
    assert chosen["confirmation"]["worst_case_payout"] == "1600.00"
    first.pay(chosen["group_order"])
    first.post(f"cloud/purchases/{chosen['id']}/choice", disposition="consign")
    second.pay(second.flash_order(10)["group_order"])
    time.advance(days=4)
    admin.open_first("批次")
    admin.sees_status("代销中")

    # 6. Resale.
    (sku,) = [sku for product in shopper.get("products") for sku in product["skus"] if sku["stock"] == "30"]
    group = shopper.post("group-orders", lines=[{"sku_id": sku["id"], "quantity": "18"}], address=ADDRESS)
    shopper.pay(group)
    admin.open_queue("待发货订单")
    admin.run("发货", carrier="快递", tracking_no="T-1")
    assert shopper.post(f"orders/{group['orders'][0]['id']}/receive")["tracking_no"] == "T-1"
    time.advance(days=7)

    # 7. The 50% milestone, on the real 60%. The first buyer's 1200.00 of principal needs review.
    assert first.get("wallet")["balance"] == "1360.00"
    reviewer.open_queue("待审核大额账本")
    reviewer.run("通过")
    run_jobs()
    (holding,) = first.get("cloud/holdings")
    assert (holding["batch"]["progress_rate"], holding["returned_principal"], holding["settled_profit"]) == (
        6000,
        "1200.00",
        "360.00",
    )

    # 8. Buyback: one row is rejected and recalculated, then the batch is approved at once.
    time.advance(days=60)
    reviewer.open_queue("待回购批次")
    reviewer.press("审核回购")
    reviewer.press("驳回")
    reviewer.fill({"reason": "请复核"})
    reviewer.page.locator(".fc-dialog button").click()
    expect(reviewer.page.get_by_role("button", name="通过 1 张回购单，共 320.00 元")).to_be_visible()
    admin.open_queue("待重算回购单")
    admin.run("重算", reason="已复核")
    reviewer.page.reload()
    expect(reviewer.page.get_by_role("button", name="通过 2 张回购单，共 960.00 元")).to_be_visible()
    reviewer.confirm()
    run_jobs()
    reviewer.page.reload()
    reviewer.sees_status("已关闭")

    assert [buyer.get("wallet")["balance"] for buyer in (first, second)] == ["3200.00", "3100.00"]
    assert {row["ledger_type"] for row in second.get("cloud/ledger")} == {"principal", "profit", "buyback"}
    admin.open_list("SKU")
    expect(admin.page.locator("#result_list tr", has_text="（回购）").locator(".field-stock")).to_have_text("12")
    assert_consistent()
