"""WeChat Pay API v3, as a direct merchant."""

import gzip
import hashlib
import io
import json
import secrets
import time
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from cryptography.hazmat.primitives import serialization
from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from wechatpayv3 import WeChatPay, WeChatPayType

from apps.accounts.models import User
from apps.accounts.wechat import payers
from apps.accounts.wechat.client import mini_program, service_account
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.outside import outside_call
from apps.payments.drivers import bills, wechat_shipping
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
from apps.payments.drivers.wechat_keys import Keys
from apps.payments.handovers import Handover, Way
from apps.payments.models import BEIJING, Method, Payment, Provider, Refund

H5_URLS_LAST, PREPAY_IDS_LAST = timedelta(minutes=5), timedelta(hours=2)
REFUNDS_WITHIN, MAX_REFUNDS = timedelta(days=365), 50
NEVER_REFUNDED = ("TRADE_OVERDUE", "USER_ACCOUNT_ABNORMAL")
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
        self.timeout = timeout
        if len(api_v3_key := values["WECHAT_PAY_API_V3_KEY"]) != 32:
            raise ValueError("WECHAT_PAY_API_V3_KEY must have 32 characters.")
        private_key, public_keys = Path(values["WECHAT_PAY_PRIVATE_KEY_FILE"]).read_bytes(), {}
        if key_id := values.get("WECHAT_PAY_PUBLIC_KEY_ID"):
            if not (public_key := Path(values["WECHAT_PAY_PUBLIC_KEY_FILE"]).read_bytes()):
                raise ValueError("WECHAT_PAY_PUBLIC_KEY_FILE is empty.")
            public_keys[key_id] = serialization.load_pem_public_key(public_key)
        # Without a public key the SDK would go online at once. It never uses this one, since `keys` checks signatures.
        unused = serialization.load_pem_private_key(private_key, None).public_key()
        pem = unused.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
        self.sdk = WeChatPay(
            WeChatPayType.NATIVE,
            mchid=self.account,
            private_key=private_key.decode(),
            cert_serial_no=values["WECHAT_PAY_CERT_SERIAL"],
            appid=self.app_id,
            apiv3_key=api_v3_key,
            notify_url=self.callback_url,
            timeout=timeout,
            public_key=pem.decode(),
            public_key_id=key_id or "",
        )
        self.keys = Keys(public_keys, api_v3_key, self._certificates)
        self.sdk._core._gate_way, self.sdk._core._verify_signature = values["WECHAT_PAY_URL"], self.keys.verify

    def _certificates(self) -> dict[str, Any]:
        with outside_call("wechat-certificates", self.timeout, capped=False):
            return _body(self.sdk._core.request("/v3/certificates", skip_verify=True))

    def offers(self, method: str, user: User) -> bool:
        if method == Method.WECHAT_MINI:
            return bool(mini_program().id and mini_program().openid_of(user.pk))
        return method != Method.WECHAT_JSAPI or service_account().is_configured

    def terms(self, ctx: Context, payment: Payment, payer_ticket: str) -> Terms:
        if payment.method not in (Method.WECHAT_MINI, Method.WECHAT_JSAPI):
            # WeChat opens an H5 payment only for the address that it was told.
            return Terms(self.app_id, ctx.ip if payment.method == Method.WECHAT_H5 else "")
        app = mini_program() if payment.method == Method.WECHAT_MINI else service_account()
        named = payer_ticket and payment.method == Method.WECHAT_JSAPI
        if not (openid := payers.openid_in(payer_ticket) if named else app.openid_of(payment.user_id)):
            raise BusinessError("PAYER_UNKNOWN", _("WeChat has not said who is paying. Open the payment again."))
        return Terms(app.id, openid)

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        trade = {
            "appid": payment.app_id,
            "description": "".join(char if _is_taken(char) else "*" for char in payment.subject),
            "out_trade_no": payment.payment_no,
            "amount": {"total": _fen(payment.amount), "currency": "CNY"},
            "time_expire": payment.expires_at.astimezone(BEIJING).isoformat(timespec="seconds"),
        }
        with provider_call(self.provider):
            if payment.method == Method.WECHAT_QR:
                code = _body(self.sdk.pay(**trade, pay_type=WeChatPayType.NATIVE))["code_url"]
                return Cashier(qr_code=code, lasts=QR_CODES_LAST)
            if payment.method == Method.WECHAT_H5:
                scene = {"payer_client_ip": payment.payer, "h5_info": {"type": "Wap"}}
                url = _body(self.sdk.pay(**trade, scene_info=scene, pay_type=WeChatPayType.H5))["h5_url"]
                return Cashier(f"{url}&{urlencode({'redirect_url': return_url(payment)})}", lasts=H5_URLS_LAST)
            payer = {"openid": payment.payer}
            prepay_id = _body(self.sdk.pay(**trade, payer=payer, pay_type=WeChatPayType.JSAPI))["prepay_id"]
        call = {
            "timeStamp": str(int(time.time())),
            "nonceStr": secrets.token_hex(16),
            "package": f"prepay_id={prepay_id}",
        }
        call |= {"signType": "RSA", "paySign": self.sdk.sign([payment.app_id, *call.values()])}
        if payment.method == Method.WECHAT_MINI:
            return Cashier(mini_program=call, lasts=PREPAY_IDS_LAST)
        return Cashier(jsapi={"appId": payment.app_id, **call}, lasts=PREPAY_IDS_LAST)

    def query(self, payment: Payment) -> Report:
        with provider_call(self.provider):
            trade = _body(self.sdk.query(out_trade_no=payment.payment_no), "ORDER_NOT_EXIST")
            return self._trade(trade) if trade else Report(payment.payment_no, State.ABSENT)

    def close(self, payment: Payment) -> None:
        with provider_call(self.provider):
            _body(self.sdk.close(payment.payment_no))

    def refund(self, ctx: Context, refund: Refund) -> Report:
        payment, number = refund.payment, refund.provider_no
        if payment.paid_at and ctx.now >= payment.paid_at + REFUNDS_WITHIN:
            return Report(number, State.TOO_LATE, refund.amount, is_refund=True)
        earlier = payment.refunds.filter(bill=None).values_list("closed_count", "accepted_at")
        if sum(closed + bool(accepted_at) for closed, accepted_at in earlier) >= MAX_REFUNDS:
            return Report(number, State.TOO_MANY, refund.amount, is_refund=True)
        amount = {"refund": _fen(refund.amount), "total": _fen(payment.amount), "currency": "CNY"}
        with provider_call(self.provider):
            found = _body(self.sdk.refund(number, amount, out_trade_no=payment.payment_no), *NEVER_REFUNDED)
            return _refund(found) if found else Report(number, State.TOO_LATE, refund.amount, is_refund=True)

    def query_refund(self, refund: Refund) -> Report:
        with provider_call(self.provider):
            found = _body(self.sdk.query_refund(refund.provider_no), "RESOURCE_NOT_EXISTS")
            return _refund(found) if found else Report(refund.provider_no, State.ABSENT, is_refund=True)

    def upload_shipping(self, ctx: Context, payment: Payment, handover: Handover) -> Way | None:
        return wechat_shipping.upload(payment, handover, ctx.now)

    def daily_bill(self, day: date) -> list[Report]:
        with provider_call(self.provider):
            link = _body(self.sdk.trade_bill(day.isoformat()), "NO_STATEMENT_EXIST")
            if not link:
                return []
            url = urlsplit(link["download_url"])
            status, packed = self.sdk.download_bill(f"{url.path}?{url.query}")
            if status != 200:
                raise ProviderError(f"HTTP {status}")
            # The file is not signed; the hash that came with its link is. A file cut at the limit fails it too.
            content = gzip.open(io.BytesIO(packed)).read(bills.MAX_BILL_BYTES)  # noqa: SIM115
            if hashlib.sha1(content).hexdigest() != link["hash_value"].lower():
                raise ProviderError("The bill does not match its hash.")
            return bills.read_wechat(content.decode("utf-8-sig", "replace"))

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
        if trade["mchid"] != self.account:
            raise ValueError("It is for another merchant.")
        launched_as = Payment.objects.filter(payment_no=trade["out_trade_no"]).values_list("app_id", flat=True).first()
        if trade.get("appid") not in (None, launched_as or self.app_id):
            raise ValueError("It is for another AppID.")
        state = TRADE_STATES[trade["trade_state"]]
        if state != State.DONE:
            return Report(trade["out_trade_no"], state)
        if trade["amount"].get("currency", "CNY") != "CNY":
            raise ValueError("It is in another currency.")
        # `payer_total` is less when the buyer uses a WeChat coupon.
        amount, paid_at = _yuan(trade["amount"]["total"]), datetime.fromisoformat(trade["success_time"])
        return Report(trade["out_trade_no"], state, amount, trade["transaction_id"], paid_at)


def _is_taken(char: str) -> bool:
    """WeChat takes no four-byte characters, such as emoji. A backtick or a line break would spoil its bill."""
    return char <= "\uffff" and char != "`" and char.isprintable()


def _fen(amount: Decimal) -> int:
    return int(amount.scaleb(2))


def _yuan(fen: int) -> Decimal:
    return Decimal(fen).scaleb(-2)


def _body(reply: tuple[int, Any], *absent: str) -> dict[str, Any]:
    """Empty if the reply has no body, or is one of the errors `absent`."""
    status, text = reply
    body = json.loads(text) if text and isinstance(text, str) else {}
    if 200 <= status < 300:
        return body
    if body.get("code") in absent:
        return {}
    raise ProviderError(f"{body['code']}: {body.get('message', '')}" if "code" in body else f"HTTP {status}")


def _refund(found: dict[str, Any]) -> Report:
    status = found.get("status") or found["refund_status"]  # Callbacks use the second name, and have no `create_time`.
    accepted_at = datetime.fromisoformat(found["create_time"]) if "create_time" in found else None
    amount = _yuan(found["amount"]["refund"])
    return Report(found["out_refund_no"], REFUND_STATES[status], amount, found["refund_id"], accepted_at, True, status)
