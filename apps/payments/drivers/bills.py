"""Reads the providers' daily bills. A line that makes no sense is reported, and the rest still count."""

import csv
import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from apps.payments.drivers.base import ProviderError, Report, State

MAX_BILL_BYTES = 100 * 1024 * 1024
OUR_NUMBER = re.compile(r"\b(PY|RF)\d{6}\w{10,12}\b", re.ASCII)
Cells = Mapping[str, str]


def _figure(text: str) -> Decimal:
    if not re.fullmatch(r"[-+]?\d{1,10}(\.\d{1,6})?", text, re.ASCII):
        raise ValueError(text)
    return Decimal(text)


def _unreadable(line: str) -> Report:
    """Under our number if it shows one, so that the payment is not also reported as missing. A refund's goes first."""
    ours = max((found[0] for found in OUR_NUMBER.finditer(line)), default="")
    number = ours or hashlib.sha256(line.encode()).hexdigest()[:16]
    return Report(number, State.UNREADABLE, is_refund=ours.startswith("RF"), detail=line)


def _read(
    lines: Iterable[str],
    split: Callable[[str], Sequence[str]],
    needed: Collection[str],
    report: Callable[[Cells], Report | None],
) -> Iterator[Report]:
    header, *rows = filter(None, map(str.strip, lines))
    titles = [title.strip() for title in header.split(",")]
    if missing := [title for title in needed if title not in titles]:
        raise ProviderError(f"The bill has no column {', '.join(missing)}.")
    for row in rows:
        try:
            if found := report(dict(zip(titles, map(str.strip, split(row)), strict=True))):
                yield found
        except (ValueError, KeyError, csv.Error):
            yield _unreadable(row)


def _wechat_line(cells: Cells) -> Report | None:
    if cells["交易状态"] == "REVOKED":  # Taken back at a till on the spot, so no money moved.
        return None
    is_refund = {"SUCCESS": False, "REFUND": True}[cells["交易状态"]]
    names = ("商户退款单号", "申请退款金额", "微信退款单号") if is_refund else ("商户订单号", "订单金额", "微信订单号")
    number, amount, their_id = (cells[name] for name in names)
    return Report(
        number, State.DONE, _figure(amount), their_id, is_refund=is_refund, fee=_figure(cells["手续费"] or "0")
    )


def read_wechat(text: str) -> list[Report]:
    def split(row: str) -> list[str]:
        return row.removeprefix("`").split(",`")  # Every value starts with a backtick, and may hold a comma.

    lines = text.split("\n总交易单数")[0].split("\n")
    return list(_read(lines, split, ("交易状态", "商户订单号", "微信订单号", "订单金额", "手续费"), _wechat_line))


def _alipay_line(cells: Cells) -> Report:
    is_refund = {"交易": False, "退款": True}[cells["业务类型"]]
    number = cells["退款批次号/请求号" if is_refund else "商户订单号"]
    fee = -_figure(cells["服务费（元）"] or "0")  # A charge is written as a negative amount.
    amount = abs(_figure(cells["订单金额（元）"]))
    return Report(number, State.DONE, amount, cells["支付宝交易号"], is_refund=is_refund, fee=fee)


def read_alipay(text: str) -> list[Report]:
    lines = (line for line in text.split("\n") if not line.startswith("#"))
    needed = ("业务类型", "商户订单号", "支付宝交易号", "订单金额（元）", "服务费（元）")
    return list(_read(lines, lambda row: next(csv.reader([row])), needed, _alipay_line))
