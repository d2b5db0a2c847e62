"""WeChat Pay API v3, as a direct merchant in public-key mode."""

import gzip
import hashlib
import io
import json
import secrets
import time
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from wechatpayv3 import WeChatPay, WeChatPayType

from apps.core.commands import Context
from apps.payments.drivers.base import (
    MAX_BILL_BYTES,
    BadCallbackError,
    Cashier,
    OnlineDriver,
    ProviderError,
    Report,
    State,
    provider_call,
)
from apps.payments.models import BEIJING, Method, Payment, Provider, Refund

MAX_AGE_SECONDS = 300
TRADE_STATES = {
    "SUCCESS": State.DONE,
    "REFUND": State.DONE,  # Paid, and since refunded in part or in full.
    "NOTPAY": State.WAITING,
    "USERPAYING": State.WAITING,
    "CLOSED": State.ENDED,
    "REVOKED": State.ENDED,
    "PAYERROR": State.ENDED,
}
REFUND_STATES = {"SUCCESS": State.DONE, "PROCESSING": State.WAITING, "CLOSED": State.ENDED, "ABNORMAL": State.STUCK}


class WeChatDriver(OnlineDriver):
    provider = Provider.WECHAT

    def __init__(self, values: Mapping[str, str], timeout: float) -> None:
        self.account, self.app_id = values["WECHAT_PAY_MCH_ID"], values["WECHAT_APP_ID"]
        self.key_id = values["WECHAT_PAY_PUBLIC_KEY_ID"]
        if len(values["WECHAT_PAY_API_V3_KEY"].encode()) != 32:
            raise ValueError("WECHAT_PAY_API_V3_KEY must have 32 characters.")
        public_key = Path(values["WECHAT_PAY_PUBLIC_KEY_FILE"]).read_text()
        if not public_key:  # Without a key the SDK would go online for certificates at once.
            raise ValueError("WECHAT_PAY_PUBLIC_KEY_FILE is empty.")
        self.sdk = WeChatPay(
            WeChatPayType.NATIVE,
            mchid=self.account,
            private_key=Path(values["WECHAT_PAY_PRIVATE_KEY_FILE"]).read_text(),
            cert_serial_no=values["WECHAT_PAY_CERT_SERIAL"],
            appid=self.app_id,
            apiv3_key=values["WECHAT_PAY_API_V3_KEY"],
            notify_url=self.callback_url,
            timeout=timeout,
            public_key=public_key,
            public_key_id=self.key_id,
        )
        self.sdk._core._gate_way = values["WECHAT_PAY_URL"]
        self._sdk_verify, self.sdk._core._verify_signature = self.sdk._core._verify_signature, self._verify

    def _verify(self, headers: Mapping[str, str], body: str) -> bool:
        """For replies and callbacks. The SDK accepts any age, and goes online when it meets an unknown serial."""
        if headers.get("Wechatpay-Serial") != self.key_id:
            raise ValueError("It is not signed with the configured WeChat Pay public key.")
        if abs(time.time() - int(headers["Wechatpay-Timestamp"])) >= MAX_AGE_SECONDS:
            raise ValueError("Its timestamp is five minutes or more off.")
        return self._sdk_verify(headers, body)

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        trade = {
            # WeChat takes no four-byte characters, such as emoji.
            "description": "".join(char if char <= "\uffff" else "*" for char in payment.subject),
            "out_trade_no": payment.payment_no,
            "amount": {"total": _fen(payment.amount), "currency": "CNY"},
            "time_expire": payment.expires_at.astimezone(BEIJING).isoformat(timespec="seconds"),
        }
        with provider_call(self.provider):
            if payment.method == Method.WECHAT_QR:
                return Cashier(qr_code=_body(self.sdk.pay(**trade, pay_type=WeChatPayType.NATIVE))["code_url"])
            if payment.method == Method.WECHAT_H5:
                scene = {"payer_client_ip": ctx.ip, "h5_info": {"type": "Wap"}}
                url = _body(self.sdk.pay(**trade, scene_info=scene, pay_type=WeChatPayType.H5))["h5_url"]
                back = settings.PAYMENT_RETURN_URL
                return Cashier(redirect_url=f"{url}&{urlencode({'redirect_url': back})}" if back else url)
            payer = {"openid": payment.user.wechat.openid}
            prepay_id = _body(self.sdk.pay(**trade, payer=payer, pay_type=WeChatPayType.MINIPROG))["prepay_id"]
        signed = {
            "timeStamp": str(int(time.time())),
            "nonceStr": secrets.token_hex(16),
            "package": f"prepay_id={prepay_id}",
        }
        signature = self.sdk.sign([self.app_id, *signed.values()])
        return Cashier(mini_program={**signed, "signType": "RSA", "paySign": signature})

    def query(self, payment: Payment) -> Report:
        with provider_call(self.provider):
            trade = _body(self.sdk.query(out_trade_no=payment.payment_no), absent="ORDER_NOT_EXIST")
            return self._trade(trade) if trade else Report(payment.payment_no, State.ABSENT)

    def close(self, payment: Payment) -> None:
        with provider_call(self.provider):
            _body(self.sdk.close(payment.payment_no))

    def refund(self, ctx: Context, refund: Refund) -> Report:
        amount = {"refund": _fen(refund.amount), "total": _fen(refund.payment.amount), "currency": "CNY"}
        with provider_call(self.provider):
            return _refund(_body(self.sdk.refund(refund.refund_no, amount, out_trade_no=refund.payment.payment_no)))

    def query_refund(self, refund: Refund) -> Report:
        with provider_call(self.provider):
            found = _body(self.sdk.query_refund(refund.refund_no), absent="RESOURCE_NOT_EXISTS")
            return _refund(found) if found else Report(refund.refund_no, State.ABSENT, is_refund=True)

    def daily_bill(self, day: date) -> list[Report]:
        with provider_call(self.provider):
            link = _body(self.sdk.trade_bill(day.isoformat()), absent="NO_STATEMENT_EXIST")
            if not link:
                return []
            url = urlsplit(link["download_url"])
            status, packed = self.sdk.download_bill(f"{url.path}?{url.query}")
            if status != 200:
                raise ProviderError(f"HTTP {status}")
            # The file is not signed; the hash that came with its link is. A file cut at the limit fails it too.
            content = gzip.open(io.BytesIO(packed)).read(MAX_BILL_BYTES)  # noqa: SIM115
            if hashlib.sha1(content).hexdigest() != link["hash_value"].lower():
                raise ProviderError("The bill does not match its hash.")
            return _bill_lines(content.decode("utf-8-sig"))

    def read_callback(self, headers: Mapping[str, str], body: bytes) -> Report:
        try:
            notice = self.sdk.callback(headers, body)
            if not notice:
                raise ValueError("Its signature or encryption is wrong.")
            if not notice["event_type"].startswith("REFUND."):
                return self._trade(notice["resource"])
            if notice["resource"]["mchid"] != self.account:
                raise ValueError("It is for another merchant.")
            return _refund(notice["resource"])
        except Exception as error:  # The SDK raises a bare Exception for missing headers.
            raise BadCallbackError(str(error)) from error

    def answer_callback(self, problem: str = "") -> HttpResponse:
        return JsonResponse({"code": "FAIL", "message": problem}, status=400) if problem else HttpResponse(status=204)

    def _trade(self, trade: dict[str, Any]) -> Report:
        if trade["mchid"] != self.account or trade.get("appid", self.app_id) != self.app_id:
            raise ValueError("It is for another merchant.")
        state = TRADE_STATES[trade["trade_state"]]
        if state != State.DONE:
            return Report(trade["out_trade_no"], state)
        if trade["amount"].get("currency", "CNY") != "CNY":
            raise ValueError("It is in another currency.")
        # `payer_total` is less when the buyer uses a WeChat coupon.
        amount, paid_at = _yuan(trade["amount"]["total"]), datetime.fromisoformat(trade["success_time"])
        return Report(trade["out_trade_no"], state, amount, trade["transaction_id"], paid_at)


def _fen(amount: Decimal) -> int:
    return int(amount.scaleb(2))


def _yuan(fen: int) -> Decimal:
    return Decimal(fen).scaleb(-2)


def _body(reply: tuple[int, Any], absent: str = "") -> dict[str, Any]:
    """Empty if the reply has no body, or is the error `absent`."""
    status, text = reply
    body = json.loads(text) if text and isinstance(text, str) else {}
    if 200 <= status < 300:
        return body
    if body.get("code") == absent:
        return {}
    raise ProviderError(f"{body['code']}: {body.get('message', '')}" if "code" in body else f"HTTP {status}")


def _refund(found: dict[str, Any]) -> Report:
    status = found.get("status") or found["refund_status"]  # Callbacks use the second name, and have no `create_time`.
    accepted_at = datetime.fromisoformat(found["create_time"]) if "create_time" in found else None
    amount = _yuan(found["amount"]["refund"])
    return Report(found["out_refund_no"], REFUND_STATES[status], amount, found["refund_id"], accepted_at, True, status)


def _bill_lines(text: str) -> list[Report]:
    header, *rows = text.split("\n总交易单数")[0].strip().split("\n")
    lines = []
    for row in rows:
        # Every value starts with a backtick, and a product's name may hold a comma.
        cells = dict(zip(header.strip().split(","), row.strip().removeprefix("`").split(",`"), strict=True))
        fee = Decimal(cells["手续费"] or 0)
        if cells["交易状态"] == "SUCCESS":
            amount = Decimal(cells["订单金额"])
            lines.append(Report(cells["商户订单号"], State.DONE, amount, cells["微信订单号"], fee=fee))
        elif cells["交易状态"] == "REFUND":
            amount = Decimal(cells["申请退款金额"])
            lines.append(
                Report(cells["商户退款单号"], State.DONE, amount, cells["微信退款单号"], is_refund=True, fee=fee)
            )
    return lines
