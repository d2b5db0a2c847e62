"""Alipay's open platform, with RSA2 public keys or certificates."""

import io
import zipfile
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import requests
from alipay import AliPay, AliPayConfig, DCAliPay
from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.payments.drivers import ALIPAY_CERTIFICATES, bills
from apps.payments.drivers.base import (
    QR_CODES_LAST,
    BadCallbackError,
    Cashier,
    OnlineDriver,
    ProviderError,
    Report,
    State,
    Terms,
    provider_call,
    return_url,
)
from apps.payments.models import BEIJING, Method, Payment, Provider, Refund

# Alipay resends for about a day, and may keep the first `notify_time`.
MAX_AGE = timedelta(hours=26)
MAX_CLOCK_ERROR = timedelta(minutes=5)
TRADE_STATES = {
    "WAIT_BUYER_PAY": State.WAITING,
    "TRADE_SUCCESS": State.DONE,
    "TRADE_FINISHED": State.DONE,
    "TRADE_CLOSED": State.ENDED,  # Also after a full refund, which is why it never undoes a payment.
}
NO_TRADE = ("ACQ.TRADE_NOT_EXIST",)
NEVER_REFUNDED = ("ACQ.TRADE_HAS_FINISHED",)
# Alipay takes a minute, counted from when the buyer gets there.
LEAST_TIME_TO_PAY = timedelta(seconds=70)
NO_BILL = ("isp.bill_not_exist", "BILL_NOT_EXIST", "NO_BILL_DATA")


class AlipayDriver(OnlineDriver):
    provider = Provider.ALIPAY

    def __init__(self, values: Mapping[str, str], timeout: float) -> None:
        self.account, self.app_id = values["ALIPAY_SELLER_ID"], values["ALIPAY_APP_ID"]
        self.timeout = timeout
        own = {
            "app_notify_url": self.callback_url,
            "app_private_key_string": _pem(values["ALIPAY_PRIVATE_KEY_FILE"], "PRIVATE"),
        }
        if public_key := values.get("ALIPAY_PUBLIC_KEY_FILE"):
            self.sdk = AliPay(self.app_id, **own, alipay_public_key_string=_pem(public_key, "PUBLIC"))
        else:
            ours, theirs, roots = (Path(values[name]).read_text() for name in ALIPAY_CERTIFICATES)
            self.sdk = DCAliPay(
                self.app_id,
                **own,
                app_public_key_cert_string=ours,
                alipay_public_key_cert_string=theirs,
                alipay_root_cert_string=roots,
            )
            # Reading them now makes a wrong file an error at start-up.
            if not (self.sdk.app_cert_sn and self.sdk.alipay_root_cert_sn):
                raise ValueError("ALIPAY_ROOT_CERT_FILE has no RSA certificate.")
        self.sdk._config = AliPayConfig(timeout)
        self.sdk._gateway = self.url = values["ALIPAY_URL"]

    def _call(self, api: str, content: dict[str, Any], absent: tuple[str, ...] = ()) -> dict[str, Any]:
        """Empty if the reply is one of the errors `absent`. The SDK returns a refusal as if it were a result."""
        reply = self.sdk.server_api(api, content, timestamp=_text(timezone.now()))
        if reply["code"] == "10000":
            return reply
        if reply.get("sub_code") in absent:
            return {}
        raise ProviderError(f"{reply.get('sub_code', reply['code'])}: {reply.get('sub_msg', '')}")

    def terms(self, ctx: Context, payment: Payment, payer_ticket: str) -> Terms:
        if payment.expires_at - ctx.now < LEAST_TIME_TO_PAY:
            raise BusinessError("TOO_LITTLE_TIME", _("Too little time is left to pay with Alipay. Pay another way."))
        return Terms(self.app_id)

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        trade = {
            "out_trade_no": payment.payment_no,
            "total_amount": f"{payment.amount:.2f}",
            # Alipay forbids these characters, and a comma would shift the columns of its bill.
            "subject": " ".join(payment.subject.translate(str.maketrans('/=&,"', "     ")).split()) or "-",
            "time_expire": _text(payment.expires_at),
        }
        if payment.method == Method.ALIPAY_QR:
            if product := settings.ALIPAY["QR_PRODUCT"]:
                trade["product_code"] = product
            with provider_call(self.provider):
                return Cashier(qr_code=self._call("alipay.trade.precreate", trade)["qr_code"], lasts=QR_CODES_LAST)
        # Only signs a link, so it works while calls are paused.
        query = self.sdk.client_api(
            "alipay.trade.wap.pay",
            {**trade, "product_code": "QUICK_WAP_WAY"},
            return_url=return_url(payment),
            timestamp=_text(timezone.now()),
        )
        return Cashier(redirect_url=f"{self.url}?{query}")

    def query(self, payment: Payment) -> Report:
        with provider_call(self.provider):
            trade = self._call("alipay.trade.query", {"out_trade_no": payment.payment_no}, NO_TRADE)
            return _trade(trade, "send_pay_date") if trade else Report(payment.payment_no, State.ABSENT)

    def close(self, payment: Payment) -> None:
        with provider_call(self.provider):
            self._call("alipay.trade.close", {"out_trade_no": payment.payment_no})

    def refund(self, ctx: Context, refund: Refund) -> Report:
        with provider_call(self.provider):
            content = {**_numbers(refund), "refund_amount": f"{refund.amount:.2f}"}
            if not (reply := self._call("alipay.trade.refund", content, NEVER_REFUNDED)):
                return Report(refund.provider_no, State.TOO_LATE, refund.amount, is_refund=True)
            if reply.get("fund_change") == "Y":
                # The reply's `refund_fee` is the total of all refunds so far.
                at = _moment(reply.get("gmt_refund_pay"))
                return Report(refund.provider_no, State.DONE, refund.amount, at=at, is_refund=True)
        return self.query_refund(refund)

    def query_refund(self, refund: Refund) -> Report:
        with provider_call(self.provider):
            content = {**_numbers(refund), "query_options": ["gmt_refund_pay"]}
            reply = self._call("alipay.trade.fastpay.refund.query", content, NO_TRADE)
            if reply.get("refund_status") != "REFUND_SUCCESS":
                return Report(refund.provider_no, State.ABSENT, is_refund=True)
            at = _moment(reply.get("gmt_refund_pay"))
            return Report(reply["out_request_no"], State.DONE, Decimal(reply["refund_amount"]), at=at, is_refund=True)

    def daily_bill(self, day: date) -> list[Report]:
        with provider_call(self.provider):
            content = {"bill_type": "trade", "bill_date": day.isoformat()}
            link = self._call("alipay.data.dataservice.bill.downloadurl.query", content, NO_BILL)
            if not link:
                return []
            with requests.get(link["bill_download_url"], timeout=self.timeout, stream=True) as reply:
                if not reply.ok:
                    raise ProviderError(f"HTTP {reply.status_code}")
                packed = reply.raw.read(bills.MAX_BILL_BYTES, decode_content=True)
            archive = zipfile.ZipFile(io.BytesIO(packed), metadata_encoding="gbk")
            (details,) = (part for part in archive.infolist() if part.filename.endswith("业务明细.csv"))
            if details.file_size > bills.MAX_BILL_BYTES:
                raise ProviderError("The bill is too large.")
            return bills.read_alipay(archive.read(details).decode("gb18030", "replace"))

    def read_callback(self, headers: Mapping[str, str], body: bytes) -> Report:
        try:
            notice = dict(parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=200))
            signature = notice.pop("sign")
            if not self.sdk.verify(dict(notice), signature):
                raise ValueError("Its signature is wrong.")
            sent_at = _moment(notice["notify_time"])
            if not (sent_at and -MAX_CLOCK_ERROR < timezone.now() - sent_at < MAX_AGE):
                raise ValueError("It is too old, or from the future.")
            if (notice["app_id"], notice["seller_id"]) != (self.app_id, self.account):
                raise ValueError("It is for another merchant.")
            return _trade(notice, "gmt_payment")
        except Exception as error:
            raise BadCallbackError(str(error)) from error

    def answer_callback(self, problem: str = "") -> HttpResponse:
        return HttpResponse("fail" if problem else "success", "text/plain", status=400 if problem else 200)


def _pem(path: str, kind: str) -> str:
    """Alipay's console and key tool give keys as one line of Base64."""
    key = Path(path).read_text().strip()
    return key if key.startswith("-----") else f"-----BEGIN {kind} KEY-----\n{key}\n-----END {kind} KEY-----"


def _text(moment: datetime) -> str:
    return f"{moment.astimezone(BEIJING):%Y-%m-%d %H:%M:%S}"


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=BEIJING) if text else None


def _numbers(refund: Refund) -> dict[str, str]:
    return {"out_trade_no": refund.payment.payment_no, "out_request_no": refund.provider_no}


def _trade(trade: Mapping[str, str], paid_at: str) -> Report:
    state, amount = TRADE_STATES[trade["trade_status"]], Decimal(trade["total_amount"])
    return Report(trade["out_trade_no"], state, amount, trade["trade_no"], _moment(trade.get(paid_at)))
