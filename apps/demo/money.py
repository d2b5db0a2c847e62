"""Online payments with their mishaps, and withdrawals from request to result."""

import io
from datetime import timedelta
from decimal import Decimal
from typing import Any

from apps.accounts.models import User
from apps.catalog.models import Sku
from apps.core.approvals.commands import confirm
from apps.core.approvals.models import Approval
from apps.core.commands import Context
from apps.core.spreadsheets import csv_bytes
from apps.demo.play_provider import PlayDriver, for_a_story
from apps.demo.shop import HANGZHOU
from apps.demo.stage import Stage, Story
from apps.orders import commands as orders
from apps.orders.models import AfterSale, GroupOrder, Order
from apps.orders.paying import ORDER
from apps.payments import commands as payments
from apps.payments.commands.refunds import MAX_ATTEMPTS
from apps.payments.drivers.base import LastingError, ProviderError, Report, State
from apps.payments.models import BEIJING, DailyBill, Discrepancy, Method, Payment, Provider
from apps.wallets import commands as wallets
from apps.wallets.models import MerchantWallet, Withdrawal
from apps.wallets.payout_files import read_results


def stories(stage: Stage) -> list[Story]:
    return [online_payments(stage), withdrawals(stage)]


class Till:
    def __init__(self, stage: Stage, providers: dict[str, PlayDriver]) -> None:
        self.stage, self.providers = stage, providers
        self.flour = Sku.objects.get(product__name="石磨面粉")

    def order(self, buyer: User, method: str, units: int) -> Payment:
        by = self.stage.by
        fields: dict[str, Any] = {"name": buyer.name, "phone": "13800138000", "detail": "示例路 6 号", **HANGZHOU}
        address = orders.add_address(by(buyer), **fields)
        lines = [{"sku_id": self.flour.pk, "quantity": units}]
        group = orders.place_order(by(buyer), lines=lines, address_id=address.pk)
        orders.pay_order(by(buyer), group, method=method)
        return self._launch(Payment.objects.get(purpose=ORDER, source_id=group.pk))

    def top_up(self, buyer: User, method: str, amount: str) -> Payment:
        top_up = payments.start_top_up(self.stage.by(buyer), amount=Decimal(amount), method=method)
        return self._launch(Payment.objects.get(source_no=top_up.top_up_no))

    def _launch(self, payment: Payment) -> Payment:
        payments.launch_payment(self.stage.by(payment.user), payment)
        return Payment.objects.get(pk=payment.pk)

    def pay(self, payment: Payment, *, callback: bool = True) -> Payment:
        now = self.stage.by(payment.user).now
        report = self.providers[payment.provider].book(payment.payment_no, payment.amount, now)
        if callback:
            payments.take_payment_callback(Context(now=now), payment, report=report)
        return payment

    def refund(self, payment: Payment) -> None:
        order, by = Order.objects.get(group_order=payment.source_id), self.stage.by
        request = orders.request_after_sale(by(payment.user), order, kind=AfterSale.Kind.MONEY_ONLY, reason="拍错了")
        orders.approve_refund(by(self.stage.reviewer), request)


def online_payments(stage: Stage) -> Story:
    yield stage.day(-6)
    with for_a_story() as providers:
        by, buyer, others = stage.by, stage.buyers[0], stage.buyers[7:]
        till, wechat, alipay = Till(stage, providers), providers[Provider.WECHAT], providers[Provider.ALIPAY]
        till.pay(till.top_up(buyer, Method.WECHAT_QR, "200.00"))
        payments.check_payment(by(buyer), till.pay(till.order(buyer, Method.ALIPAY_QR, 1), callback=False))
        till.pay(till.top_up(others[0], Method.ALIPAY_WAP, "500.00"), callback=False)  # The job finds it.
        till.top_up(others[1], Method.WECHAT_H5, "100.00")  # Never paid.
        late = till.order(buyer, Method.WECHAT_QR, 2)
        orders.cancel_order(by(buyer), GroupOrder.objects.get(pk=late.source_id))
        till.pay(late)

        stuck = [till.pay(till.order(other, Method.WECHAT_H5, 3)) for other in others[:3]]
        for payment in stuck:
            wechat.trouble[payment.payment_no] = ProviderError("NOT_ENOUGH: 基本账户余额不足")
            till.refund(payment)
        diverted = till.pay(till.order(others[3], Method.WECHAT_JSAPI, 1))
        wechat.gone.add(diverted.payment_no)
        till.refund(diverted)
        unanswered = [till.top_up(other, Method.ALIPAY_QR, "50.00") for other in others[2:5]]
        alipay.trouble = {payment.payment_no: ProviderError("TimeoutError: timed out") for payment in unanswered}
        in_mini_program = [till.pay(till.top_up(other, Method.WECHAT_MINI, "30.00")) for other in others[:3]]
        for payment in in_mini_program[1:]:
            wechat.trouble[payment.payment_no] = LastingError("errcode 10060004: 支付单处于不可发货的状态")
        alipay.book("CONSOLE0001", Decimal("8.00"), stage.now, is_refund=True)
        wechat.book("COUNTER0001", Decimal("66.00"), stage.now)
        cut_short = Report("COUNTER0002", State.UNREADABLE, detail="`COUNTER0002,`SUCCESS,`")
        wechat.odd_lines[stage.now.astimezone(BEIJING).date()] = [cut_short]
        for _attempt in range(MAX_ATTEMPTS):
            yield stage.now + timedelta(hours=1)

        yield stage.day(-4)
        payments.return_top_ups(by(others[0]), amount=Decimal("100.00"))
        del wechat.trouble[stuck[0].payment_no], alipay.trouble[unanswered[0].payment_no]
        payments.retry_refund(by(stage.finance), stuck[0].refunds.get(), remark="商户号已充值")
        del wechat.trouble[in_mini_program[1].payment_no]
        payments.retry_shipping_upload(by(stage.finance), in_mini_program[1].shipping_upload)
        by_hand = stuck[1].refunds.get()
        payments.settle_refund_by_hand(by(stage.finance), by_hand, reference="DEMO-RF-01", reason="已通过网银退给买家")
        payments.ask_provider(by(stage.finance), unanswered[0])
        payments.close_unresolved(by(stage.finance), unanswered[1], reason="商家平台查无此单")
        difference = Discrepancy.objects.get(number="CONSOLE0001")
        payments.explain_discrepancy(by(stage.finance), difference, reason="客服在商家平台补退了运费")
        difference = Discrepancy.objects.get(number=cut_short.number, kind=Discrepancy.Kind.UNREADABLE)
        payments.explain_discrepancy(by(stage.finance), difference, reason="账单这一行不完整，商家平台查无此笔收款")
        payments.reconcile_again(by(stage.finance), DailyBill.objects.filter(provider=Provider.ALIPAY).earliest("day"))
        yield stage.day(-1, hour=11)
        till.pay(till.top_up(others[-1], Method.ALIPAY_QR, "300.00"))  # It stays unspent.


def withdrawals(stage: Stage) -> Story:
    by, finance = stage.by, stage.finance

    def by_buyer(number: int, amount: str) -> Withdrawal:
        buyer = stage.buyers[number]
        account = {"account_type": "alipay", "account_name": buyer.name, "account_no": f"{buyer.username}@example.com"}
        return wallets.request_withdrawal(by(buyer), amount=Decimal(amount), **account)

    def for_merchant(staff: User, asker: User, amount: str) -> Withdrawal:
        wallet = MerchantWallet.objects.get(merchant=staff.merchant)
        account = {"account_name": str(wallet), "account_no": f"{wallet.pk:019}", "bank_name": "示例银行杭州分行"}
        account["bank_code"] = "000331000001"
        return wallets.request_merchant_withdrawal(
            by(asker), wallet, amount=Decimal(amount), account_type="bank", **account
        )

    def approved(*requests: Withdrawal) -> list[Withdrawal]:
        for request in requests:
            wallets.approve_withdrawal(by(stage.reviewer), request, remark="户名已核对")
        return list(requests)

    yield stage.day(-5)
    *paid, failed = approved(
        by_buyer(0, "300.00"), for_merchant(stage.merchant, stage.merchant, "60.00"), by_buyer(1, "120.50")
    )
    wallets.reject_withdrawal(by(stage.reviewer), by_buyer(2, "999.00"), reason="收款户名与实名不一致")
    wallets.cancel_withdrawal(by(stage.buyers[0]), by_buyer(0, "10.00"))
    batch = wallets.export_payouts(by(finance))
    yield stage.day(-4)
    lines = [[row, row.amount, "成功", f"DEMO-PAY-{row.pk}", ""] for row in paid]
    lines.append([failed, failed.amount, "失败", "", "收款账号不存在"])
    results = io.BytesIO(csv_bytes(["提现单号", "金额", "结果", "转账流水号", "失败原因"], lines))
    wallets.import_payout_results(by(finance), batch, **read_results(results))
    confirm(by(stage.reviewer), Approval.waiting_on(failed).get(), remark="银行回单已核对")

    yield stage.day(-1)
    first, second, *_open = approved(*(by_buyer(number, f"{number}80.00") for number in range(3, 7)))
    wallets.export_payouts(by(finance))
    wallets.record_paid(by(finance), first, reference="DEMO-PAY-100")
    stage.agreed(wallets.record_bounced, finance, second, reason="收款账户已注销")
    approved(by_buyer(7, "88.00"))
    wallets.request_withdrawal(by(stage.buyers[0]), amount=Decimal("50.00"), saved_account_id=paid[0].pk)
    for_merchant(stage.merchant2, finance, "40.00")
