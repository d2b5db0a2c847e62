"""The sheets that go to Alipay and to the bank, and the results that come back."""

import re
from typing import IO, Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import FileResponse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from apps.core import errors
from apps.core.approvals.models import Approval
from apps.core.commands.forms import REMARK_LENGTH
from apps.core.spreadsheets import CodeField, Column, Reading, Row, download, read_file
from apps.core.spreadsheets.units import YUAN
from apps.core.types import phone_numbers
from apps.core.types.text import compact, tidy
from apps.wallets.models import PayoutBatch, Withdrawal

PAID, FAILED, BOUNCED = "paid", "failed", "bounced"
RESULTS = {
    **dict.fromkeys(
        ["paid", "success", "succeeded", "成功", "已打款", "打款成功", "付款成功", "转账成功", "交易成功"], PAID
    ),
    **dict.fromkeys(["failed", "fail", "failure", "失败", "打款失败", "付款失败", "转账失败", "交易失败"], FAILED),
    **dict.fromkeys(["bounced", "returned", "退票", "已退票", "退汇", "退回"], BOUNCED),
    **dict.fromkeys(["", "pending", "processing", "处理中", "待处理", "待付款"], ""),
}
OUR_NUMBER = re.compile(r"WD[0-9]{6}[0-9A-Z]{10}")
TOTALS = ("合计", "总计", "TOTAL")


class NumberCell(CodeField):
    def to_python(self, value: Any) -> str:
        return tidy(value or "").upper()


class AccountCell(forms.Field):
    def to_python(self, value: Any) -> str:
        """Empty where a spreadsheet has made a number of it, and so lost digits."""
        text = phone_numbers.plain(compact(value or "").casefold())
        return "" if re.fullmatch(r"[\d.]+e\+?\d+|\d{15}0+|\d+\.0+", text) else text


def is_account(shown: str, account_no: str) -> bool:
    """A provider's file hides a part of it behind stars, and a spreadsheet drops leading zeros."""
    pattern = ".*".join(map(re.escape, re.split(r"\*+", shown.lstrip("0"), maxsplit=3)))
    return bool(re.fullmatch(f"0*{pattern}", account_no.casefold()))


class ResultCell(forms.CharField):
    def to_python(self, value: Any) -> str:
        if (word := tidy(value or "").casefold()) not in RESULTS:
            raise forms.ValidationError(_("Write paid, failed or bounced, or leave it empty."))
        return RESULTS[word]


COLUMNS = {
    "number": Column(NumberCell(required=False, max_length=32), "提现单号", "Withdrawal no.", "商户订单号"),
    "remark": Column(
        forms.CharField(required=False), "备注", "转账备注", "附言", "用途", "附言/用途", "Remark", several=True
    ),
    "account": Column(
        AccountCell(required=False), "收款账号", "收款方账号", "收款方支付宝账号", "Account number", several=True
    ),
    "amount": Column(forms.DecimalField(max_digits=20), "金额", "Amount", "转账金额", units=YUAN),
    "result": Column(ResultCell(required=False), "结果", "Result", "状态", "Status", "打款结果", "交易状态"),
    "reference": Column(CodeField(required=False, max_length=64), "转账流水号", "Transfer reference", "流水号"),
    "reason": Column(forms.CharField(required=False, max_length=REMARK_LENGTH), "失败原因", "Failure reason"),
}


def _numbered(reading: Reading) -> list[Row]:
    """A provider's own file has our number only in its remark."""
    rows, first_seen = [], dict[str, int]()
    for row in reading.rows:
        remarked = set(OUR_NUMBER.findall(tidy(" ".join(row["remark"] or ())).upper()))
        number = row["number"] or (remarked.pop() if len(remarked) == 1 else "")
        if number.rstrip(":") in TOTALS or not (number or row["result"]):
            continue
        if not number:
            reading.add_problem(row.number, _("It does not name one withdrawal, by its number or in its remark."))
        elif first_seen.setdefault(number, row.number) != row.number:
            repeat = {"value": number, "row": first_seen[number]}
            reading.add_problem(row.number, _("%(value)s is a duplicate of row %(row)s.") % repeat)
        else:
            rows.append(Row(row.number, {**row.values, "number": number}))
    return rows


def read_results(file: IO[bytes]) -> dict[str, Any]:
    """The inputs of `import_payout_results`."""
    reading = read_file(file, COLUMNS)
    reading.require_table()
    if not {"number", "remark"} & {name for _title, name in reading.layout}:
        raise errors.invalid(_("The file needs a column with our withdrawal numbers: 提现单号, 备注 or 附言."))
    rows = _numbered(reading)
    if not reading.problems and not any(row["result"] for row in rows):
        raise errors.invalid(
            _("No row says paid, failed or bounced yet. Import the file once the transfers have ended.")
        )
    return {"rows": rows, "unreadable": sorted(reading.problems)}


def reported_failed() -> Q:
    """Those that are still being paid, but whose failure waits for a second person."""
    return Q(status=Withdrawal.Status.PAYING, pk__in=Approval.waiting_on_any(Withdrawal).values("target_id"))


def unanswered(batch: PayoutBatch, barred: Q) -> QuerySet[Withdrawal]:
    """Only these are in a download, so that a second one cannot pay the others again."""
    return batch.withdrawals.filter(status=Withdrawal.Status.PAYING).exclude(barred | reported_failed()).order_by("pk")


def alipay_sheet(batch: PayoutBatch, rows: QuerySet[Withdrawal]) -> FileResponse:
    """Alipay's template, whatever the reader's language. Its result file gives the remark back."""
    title = ["支付宝批量付款文件模板（前面两行请勿删除）", None, None, None, None]
    header = [
        "序号（必填）",
        "收款方支付宝账号（必填）",
        "收款方姓名（必填）",
        "金额（必填，单位：元）",
        "备注（选填）",
    ]
    own = enumerate(rows.filter(account_type=Withdrawal.AccountType.ALIPAY), 1)
    lines = [[number, row.account_no, row.account_name, row.amount, row.withdrawal_no] for number, row in own]
    return download(f"支付宝批量付款 {batch.batch_no}.xlsx", title, [header, *lines])


def bank_sheet(batch: PayoutBatch, rows: QuerySet[Withdrawal]) -> FileResponse:
    """In the order of MYbank's template. Other banks ask for the same columns."""
    header = ["收款方名称", "收款方账号", "收款方开户行名称", "收款行联行号", "金额", "附言/用途"]
    own = rows.filter(account_type=Withdrawal.AccountType.BANK)
    lines = own.values_list("account_name", "account_no", "bank_name", "bank_code", "amount", "withdrawal_no")
    return download(f"银行批量转账 {batch.batch_no}.xlsx", header, lines)


def results_sheet(batch: PayoutBatch, rows: QuerySet[Withdrawal]) -> FileResponse:
    """To fill in, where a bank gives no file of its own."""
    header = [
        pgettext("payout file", "Withdrawal no."),
        pgettext("payout file", "Pay to"),
        pgettext("payout file", "Account holder"),
        pgettext("payout file", "Account number"),
        pgettext("payout file", "Bank"),
        pgettext("payout file", "Amount"),
        pgettext("payout file", "Result"),
        pgettext("payout file", "Transfer reference"),
        pgettext("payout file", "Failure reason"),
    ]
    lines = [
        [row.withdrawal_no, row.get_account_type_display(), row.account_name, row.account_no, row.bank_name, row.amount]
        for row in rows
    ]
    # Empty text cells, so that a long reference typed there is not rounded.
    return download(f"{batch._meta.verbose_name} {batch.batch_no}.xlsx", header, ([*row, "", "", ""] for row in lines))


SHEETS = {"alipay": alipay_sheet, "bank": bank_sheet, "": results_sheet}
