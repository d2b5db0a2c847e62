"""The sheets for Alipay and the bank, Alipay's own results, and a buyer's saved accounts."""

import io
from contextlib import suppress
from decimal import Decimal

import openpyxl
import pytest

from apps.core.errors import BusinessError
from apps.core.models import AuditLog
from apps.wallets import commands
from apps.wallets.models import Withdrawal
from apps.wallets.payout_files import read_results
from tests.factories import funded_buyer, staff, superuser
from tests.helpers import Api, assert_consistent, by, corrupt, everything, fresh, record_url, refused, signed_in
from tests.wallets.money import BANK

pytestmark = pytest.mark.django_db
ALIPAY = {"account_type": "alipay", "account_name": "示例", "account_no": "13800138000"}
ALIPAYS_HEADER = "序号,创建时间,订单号,流水号,收款账号,姓名,金额（元）,状态,备注,失败原因"


@pytest.fixture
def batch():
    buyer = funded_buyer("2000.00")
    for amount, account in (("10.50", ALIPAY), ("1200.00", {**BANK, "bank_code": "0003 3100 0001"}), ("7.00", ALIPAY)):
        commands.approve_withdrawal(
            by(superuser()), commands.request_withdrawal(by(buyer), amount=Decimal(amount), **account)
        )
    return commands.export_payouts(by(staff("finance")))


def numbers():
    return list(map(str, Withdrawal.objects.order_by("pk")))


def sheet(batch, kind):
    file = signed_in(staff("finance")).get(f"{record_url(batch)}file/?for={kind}")
    return list(openpyxl.load_workbook(io.BytesIO(file.getvalue())).active.values)


def load(batch, *lines):
    text = "\r\n".join(["批量付款明细", ALIPAYS_HEADER, *lines]).format(*numbers())
    return commands.import_payout_results(by(staff("finance")), batch, **read_results(io.BytesIO(text.encode("gbk"))))


def test_each_sheet_has_only_its_own_rows_in_its_templates_order(batch):
    first, by_bank, third = numbers()
    title, header, *rows = sheet(batch, "alipay")
    assert (title[0][:11], header[1]) == ("支付宝批量付款文件模板", "收款方支付宝账号（必填）")
    assert rows == [(1, "13800138000", "示例", 10.5, first), (2, "13800138000", "示例", 7, third)]
    assert sheet(batch, "bank")[1:] == [("=1+1", BANK["account_no"], "示例银行", "000331000001", 1200, by_bank)]
    page = signed_in(staff("finance")).get(record_url(batch)).text
    assert ("(transfers: 2, ¥17.50)" in page, "(transfers: 1, ¥1,200.00)" in page) == (True, True)


def test_alipays_own_result_file_is_matched_by_its_remark(batch):
    counts = load(
        batch,
        "1,2027-01-01 10:00:00,20270101110070001506\t,20270101110070001507\t,138***00,示例,10.50,成功,{0},",
        "2,2027-01-01 10:00:00,20270101110070001508\t,,138***00,示例,7.00,失败,提现 {2},收款账号不存在",
    )
    paid, by_bank, _failed = Withdrawal.objects.order_by("pk")
    assert (counts["returned"], paid.payout_reference, by_bank.status) == (1, "20270101110070001507", "paying")
    assert len(sheet(batch, "alipay")) == 2
    assert_consistent()


@pytest.mark.parametrize(
    ("remark", "cause"),
    [("货款", "does not name one"), ("{0} {2}", "does not name one"), ("{0}", "duplicate of row 3")],
)
def test_a_row_that_names_no_one_withdrawal_stops_the_import(batch, remark, cause):
    with pytest.raises(BusinessError) as caught:
        load(batch, "1,,,,,,10.50,成功,{0},", f"2,,,,,,7.00,成功,{remark},")
    assert cause in f"{caught.value} {caught.value.details}"
    assert set(Withdrawal.objects.values_list("status", flat=True)) == {"paying"}


@pytest.mark.parametrize(
    ("account", "is_taken"),
    [
        ("13900139000", False),
        ("139***00", False),
        ("a***@example.com", False),
        ("+86 138 0013 8000", True),
        ("1.38E+10", True),
    ],
)
def test_a_transfer_to_another_account_is_not_recorded_as_paid(batch, account, is_taken):
    with suppress(BusinessError):
        load(batch, f"1,,,,{account},,10.50,成功,{{0}},")
    assert (Withdrawal.objects.earliest("pk").status == "succeeded") == is_taken


def test_the_page_warns_of_a_sheet_that_was_downloaded_before(batch):
    def warnings():
        return signed_in(staff("finance")).get(record_url(batch)).text.count("would pay them twice")

    assert [warnings(), sheet(batch, "") and warnings(), sheet(batch, "alipay") and warnings()] == [0, 0, 1]
    corrupt(AuditLog.objects.get(after_snapshot__sheet=""), after_snapshot={})  # As 0.1 recorded its one file.
    assert warnings() == 2


def test_a_file_without_our_numbers_says_so():
    with refused("INVALID_INPUT") as caught:
        read_results(io.BytesIO("订单号,金额,状态\n1,2.00,成功".encode()))
    assert "备注" in caught.value.message


def test_a_buyer_reuses_an_account_without_seeing_or_typing_its_number():
    api = Api(funded_buyer("100.00"))
    for account in (ALIPAY, BANK, ALIPAY):
        api.post("wallet/withdrawals", {"amount": "1.00", **account})
    by_alipay, by_bank = api.get("wallet/saved-accounts").json()
    assert (by_alipay["account_no"], by_bank["account_no"]) == ("****8000", "****0001")
    again = api.post("wallet/withdrawals", {"amount": "2.00", "saved_account_id": by_bank["id"]}).json()
    assert Withdrawal.objects.get(pk=again["id"]).account_no == BANK["account_no"]


def test_not_another_buyers_account_nor_one_that_was_rejected_nor_a_mix():
    api, stranger = Api(funded_buyer("100.00")), Api(funded_buyer("100.00"))
    first, second = (
        Withdrawal.objects.get(pk=api.post("wallet/withdrawals", {"amount": "1.00", **BANK}).json()["id"])
        for _n in "12"
    )
    reuse, before = {"amount": "2.00", "saved_account_id": first.pk}, everything()
    bodies = ({**reuse, **ALIPAY}, {"amount": "2.00"}, {"amount": "2.00", **BANK, "bank_code": "123"})
    replies = [stranger.post("wallet/withdrawals", reuse), *(api.post("wallet/withdrawals", body) for body in bodies)]
    assert ({reply.status_code for reply in replies}, everything()) == ({400}, before)
    commands.reject_withdrawal(by(superuser()), fresh(second), reason="Another person's card")
    assert (api.get("wallet/saved-accounts").json(), api.post("wallet/withdrawals", reuse).status_code) == ([], 400)
