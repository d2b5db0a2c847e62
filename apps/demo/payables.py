"""Merchants' payables, and the corrections that a ledger sometimes needs."""

from decimal import Decimal
from typing import Any

from apps.accounts.models import User
from apps.cloud.activities.models import Batch, SettlementMode
from apps.cloud.payables import commands as payables
from apps.cloud.payables.models import Adjustment, Payable
from apps.cloud.purchases.pickup.commands import verify_pickup
from apps.cloud.purchases.pickup.vouchers import voucher_code
from apps.cloud.settlement import commands as settlement
from apps.cloud.settlement.models import LedgerRow
from apps.demo.cloud_steps import Goods
from apps.demo.offers import Offers
from apps.demo.stage import Stage, Story
from apps.orders import commands as orders
from apps.wallets import commands as wallets
from apps.wallets.models import Wallet

DATES = Goods("若羌灰枣", "2 kg 礼盒", "盒", "60.00", "80.00", "110.00")
PEARS = Goods("库尔勒香梨", "4 kg", "箱", "42.00", "55.00", "76.00")


def stories(stage: Stage) -> list[Story]:
    return [corrections(stage), refund_after_the_statement(stage)]


def ask(stage: Stage, row: LedgerRow | Payable, action: str, reason: str, evidence: str) -> Adjustment:
    request: Any = payables.adjust_payable if isinstance(row, Payable) else payables.adjust_ledger_row
    return request(stage.by(stage.finance), row, action=action, reason=reason, evidence=evidence)


def carry_out(stage: Stage, adjustment: Adjustment) -> None:
    payables.approve_adjustment(stage.by(stage.reviewer), adjustment, remark="凭证已核对")
    payables.execute_adjustment(stage.by(stage.finance), adjustment)


def newcomer(stage: Stage, number: int, amount: str) -> User:
    """A buyer with just enough for one order, so that a reversal finds little to take."""
    user = User.objects.create(username=f"holder{number}", name=f"演示持有人{number}", date_joined=stage.now)
    top_up = wallets.request_top_up(
        stage.by(stage.finance), user=user, amount=Decimal(amount), reference=f"DEMO-H{number}"
    )
    wallets.approve_top_up(stage.by(stage.reviewer), top_up)
    return user


def withdraw_all(stage: Stage, holder: User) -> None:
    account = {"account_type": "alipay", "account_name": holder.name, "account_no": f"{holder.username}@example.com"}
    request = wallets.request_withdrawal(stage.by(holder), amount=Wallet.objects.get(user=holder).balance, **account)
    wallets.approve_withdrawal(stage.by(stage.reviewer), request)


def resell(stage: Stage, cloud: Offers, batch: Batch, quantity: int) -> None:
    order = cloud.buy(batch, quantity)
    cloud.ship(order)
    orders.confirm_receipt(stage.by(order.user), order)


def corrections(stage: Stage) -> Story:
    by, finance, reviewer = stage.by, stage.finance, stage.reviewer
    yield stage.day(-34)
    cloud = Offers(stage)
    supply = cloud.accepted(stage.merchant, DATES, 60)
    ends = stage.day(-34, 22)
    batch = cloud.publish(cloud.draft("若羌灰枣专场", supply, DATES, SettlementMode.BOTH_PERIODIC, stage.now, ends, 90))
    repaid, forgiven, owing = (newcomer(stage, number, "320.00") for number in (1, 2, 3))
    for buyer, quantity in ((stage.buyers[0], 40), (stage.buyers[1], 8), (repaid, 4), (forgiven, 4), (owing, 4)):
        cloud.paid(buyer, batch, quantity)
    yield stage.day(-29)
    resell(stage, cloud, batch, 30)
    settlement.record_cost(by(finance), batch, cost_type="warehousing", amount=Decimal("180.00"), remark="当月仓储费")
    mistake = settlement.record_cost(
        by(finance), batch, cost_type="marketing", amount=Decimal("500.00"), remark="推广费"
    )
    settlement.reverse_cost(by(finance), mistake, reason="应计入另一批次")

    yield stage.day(-25)
    principal = batch.ledger_rows.filter(ledger_type=LedgerRow.Type.PRINCIPAL)
    large = principal.get(user=stage.buyers[0])
    settlement.refuse_ledger_row(by(reviewer), large, reason="金额待核对")
    carry_out(stage, ask(stage, large, "void", "核对期间先作废", "工单 DEMO-T-11"))
    carry_out(stage, ask(stage, large, "supplement", "核对无误，补记本金", "工单 DEMO-T-11"))
    withdraw_all(stage, repaid)
    carry_out(stage, ask(stage, principal.get(user=repaid), "duplicate", "这笔本金已线下转账", "银行流水 DEMO-B-21"))
    resell(stage, cloud, batch, 27)
    first, second, third, *_others = batch.payables.order_by("pk")
    payables.charge_merchant(by(finance), first, kind="quality", amount=Decimal("120.00"), reason="两盒受潮，已换货")
    payables.dispute_payable(by(stage.merchant), first, reason="入库验收时外箱完好")
    payables.charge_merchant(by(finance), third, kind="quality", amount=Decimal("10.00"), reason="一盒外包装破损")
    payables.accept_charges(by(stage.merchant), third)
    payables.freeze_payable(by(reviewer), second, reason="等待质检报告")

    yield stage.day(-20)
    payables.resolve_dispute(by(reviewer), first, waived=Decimal("60.00"), reason="其中一盒是仓内受潮，由平台承担")
    payables.unfreeze_payable(by(reviewer), second, reason="质检合格")
    settlement.freeze_batch(by(reviewer), batch, reason="抽检期间暂停销售与结算")
    settlement.unfreeze_batch(by(reviewer), batch, reason="抽检合格")

    yield stage.day(-2)
    for holder in (forgiven, owing):
        withdraw_all(stage, holder)
        carry_out(
            stage,
            ask(
                stage,
                principal.filter(user=holder).earliest("pk"),
                "duplicate",
                "这笔本金已线下转账",
                "银行流水 DEMO-B-22",
            ),
        )
    yield stage.day(-1)
    for holder in (forgiven, owing):
        wallets.request_write_off(by(finance), holder.recoveries.get(), reason="多次联系未果，金额较小")
    wallets.approve_write_off(by(reviewer), forgiven.recoveries.get())
    holding = batch.holdings.get(user=stage.buyers[1])
    settlement.freeze_holding(by(reviewer), holding, reason="账户疑似被盗，核实中")
    doubted = ask(stage, holding.ledger_rows.earliest("pk"), "wrong_amount", "持有人称金额有误", "来电记录 DEMO-C-31")
    payables.reject_adjustment(by(reviewer), doubted, reason="按批次进度重算，金额无误")
    payables.charge_merchant(by(finance), second, kind="after_sale", amount=Decimal("18.00"), reason="退换货运费")
    payables.dispute_payable(by(stage.merchant), third, reason="数量与我方出库单不符，请核对")
    undated = Payable.objects.filter(merchant=batch.merchant_id, ledger_status=Payable.Status.WAITING, eligible_at=None)
    payables.charge_merchant(
        by(finance), undated.earliest("pk"), kind="quality", amount=Decimal("8.00"), reason="一箱有软果，已补给买家"
    )


def refund_after_the_statement(stage: Stage) -> Story:
    by = stage.by
    yield stage.day(-25)
    cloud = Offers(stage)
    batch = cloud.sale(stage.merchant2, PEARS, 10, stage.day(-25, 22))
    pickup = cloud.awaiting_pickup(stage.buyers[2], batch, 6)
    verify_pickup(by(stage.admin), pickup, voucher_code=voucher_code(pickup), quantity=6)
    yield stage.day(-4)
    purchase = pickup.cloud_order_item
    lines = [{"line_id": purchase.order_product_id, "quantity": 1}]
    request = orders.open_after_sale(
        by(stage.admin), purchase.order, kind="money_only", reason="一箱有烂果", lines=lines
    )
    orders.approve_refund(by(stage.reviewer), request)
