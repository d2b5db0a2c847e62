import base64
import gzip
import hashlib
import json
import re
import secrets
import time
from datetime import timedelta
from decimal import Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding

from tests.payments.gateway.books import Books, Entry, key, page, person_in, redirect

MCH_ID, APP_ID, CERT_SERIAL, KEY_ID = "1900000001", "wx0000000000000001", "5157F09EFDC096DE", "PUB_KEY_ID_0119"
SERVICE_APP_ID = "wx0000000000000002"
API_V3_KEY = secrets.token_hex(16)
STATES = {"waiting": "NOTPAY", "paid": "SUCCESS", "closed": "CLOSED"}
BILL_HEADER = (
    "交易时间,商户号,微信订单号,商户订单号,交易状态,微信退款单号,商户退款单号,退款状态,"
    "商品名称,手续费,订单金额,申请退款金额"
)
CALLS = {
    r"POST /v3/pay/transactions/(jsapi|h5|native)": "create",
    r"GET /v3/pay/transactions/out-trade-no/(\w+)": "query",
    r"POST /v3/pay/transactions/out-trade-no/(\w+)/close": "close",
    r"POST /v3/refund/domestic/refunds()": "refund",
    r"GET /v3/refund/domestic/refunds/(\w+)": "query_refund",
    r"GET /v3/bill/tradebill()": "bill",
    r"GET /v3/billdownload/file()": "download",
    r"GET /v3/certificates()": "certificates",
}


def openid(app_id, person):
    return f"o{app_id[-1]}-{person}"


def sealed(text, label):
    nonce = secrets.token_hex(6)
    secret = AESGCM(API_V3_KEY.encode()).encrypt(nonce.encode(), text, label.encode())
    return {
        "algorithm": "AEAD_AES_256_GCM",
        "ciphertext": base64.b64encode(secret).decode(),
        "associated_data": label,
        "nonce": nonce,
    }


def error(status, code):
    return status, {"code": code, "message": "请求失败"}


class WeChat(Books):
    name = "wechat"
    refund_state = "SUCCESS"
    alter_bill = False
    site = "http://testserver"
    # An older account has no public key, and signs with the first of these: pairs of owner and days left.
    has_public_key = True
    certificates = ()

    def answer(self, method, path, headers, body):
        if path.startswith("/wechat-pay/"):
            url = urlsplit(path)
            return getattr(self, f"{url.path.rpartition('/')[2]}_page")(dict(parse_qsl(url.query)), headers)
        assert headers.get("Wechatpay-Serial") == (KEY_ID if self.has_public_key else None)
        claims = dict(re.findall(r'(\w+)="([^"]*)"', headers["Authorization"]))
        assert (claims["mchid"], claims["serial_no"]) == (MCH_ID, CERT_SERIAL)
        assert abs(time.time() - int(claims["timestamp"])) < 300
        text = f"{method}\n{path}\n{claims['timestamp']}\n{claims['nonce_str']}\n{body.decode()}\n"
        key("merchant").verify(text, claims["signature"])
        url = urlsplit(path)
        ((call, found),) = [(c, f) for route, c in CALLS.items() if (f := re.fullmatch(route, f"{method} {url.path}"))]
        request = json.loads(body) if body else dict(parse_qsl(url.query))
        code = self.fault(call)
        status, reply = error(403, code) if code else getattr(self, f"on_{call}")(found[1], request)
        if isinstance(reply, bytes):
            return status, {"Content-Type": "application/octet-stream"}, reply
        content = json.dumps(reply, ensure_ascii=False) if reply else ""
        return status, {"Content-Type": "application/json; charset=utf-8", **self.signed(content)}, content.encode()

    def signed(self, body, signer=None, age=0, serial=None, certified=None):
        if certified := certified or (not self.has_public_key and self.certificates[0]):
            signer, serial = key(certified[0]), f"{key(certified[0]).certificate(certified[1]).serial_number:X}"
        moment, nonce = str(int(time.time()) - age), secrets.token_hex(16)
        return {
            "Wechatpay-Timestamp": moment,
            "Wechatpay-Nonce": nonce,
            "Wechatpay-Serial": serial or KEY_ID,
            "Wechatpay-Signature": (signer or self.signer).sign(f"{moment}\n{nonce}\n{body}\n"),
            "Wechatpay-Signature-Type": "WECHATPAY2-SHA256-RSA2048",
        }

    def on_create(self, kind, request):
        number, total = request["out_trade_no"], request["amount"]["total"]
        assert re.fullmatch(r"\w{6,32}", number)
        assert type(total) is int
        assert max(request["description"]) <= "\uffff"
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+08:00", request["time_expire"])
        assert (request["appid"] in (APP_ID, SERVICE_APP_ID), request["mchid"]) == (True, MCH_ID)
        assert kind != "h5" or request["scene_info"]["payer_client_ip"]
        if kind == "jsapi" and not request["payer"]["openid"].startswith(openid(request["appid"], "")):
            return error(400, "PARAM_ERROR")  # An openid of another AppID.
        trade = self.trades.setdefault(number, Entry(number, Decimal(total) / 100, "waiting", request))
        if trade.state != "waiting":
            return error(400, "ORDERPAID" if trade.state == "paid" else "ORDER_CLOSED")
        if trade.request != request:
            return error(400, "INVALID_REQUEST")
        trade.offered_at = self.now
        return 200, {
            "jsapi": {"prepay_id": f"wx{trade.id}"},
            "h5": {"h5_url": f"{self.url}/wechat-pay/h5?prepay_id=wx{trade.id}"},
            "native": {"code_url": f"weixin://wxpay/bizpayurl?pr={trade.id}"},
        }[kind]

    def prepaid(self, prepay_id):
        return next(trade for trade in self.trades.values() if f"wx{trade.id}" == prepay_id)

    def h5_page(self, query, headers):
        trade = self.prepaid(query["prepay_id"])
        if person_in(headers):
            return page("请在微信外打开订单，进行支付", 403)
        if not headers.get("Referer", "").startswith(self.site):
            return page("商家参数格式有误，请联系商家解决", 403)
        if not query["redirect_url"].startswith(self.site):
            return page("商家存在未配置的参数，请联系商家解决", 403)
        if self.now - trade.offered_at >= timedelta(minutes=5) or trade.state != "waiting":
            return page("支付请求已失效，请重新发起支付", 403)
        return page(f"¥{trade.amount}", 确认支付=f"/wechat-pay/paid?{urlencode(query)}", 放弃=query["redirect_url"])

    def paid_page(self, query, headers):
        self.take_money(self.prepaid(query["prepay_id"]))
        return redirect(query["redirect_url"])

    def sheet_page(self, call, headers):
        """What WeChat checks when the buyer confirms its payment sheet. `bridge.js` asks."""
        key("merchant").verify(
            "".join(f"{call[name]}\n" for name in ("appId", "timeStamp", "nonceStr", "package")), call["paySign"]
        )
        trade = self.prepaid(call["package"].removeprefix("prepay_id="))
        assert (call["signType"], call["appId"]) == ("RSA", trade.request["appid"])
        is_payer = trade.request["payer"]["openid"] == openid(call["appId"], person_in(headers))
        if is_fine := is_payer and trade.state == "waiting" and call["directory"] == f"{self.site}/shop/":
            self.take_money(trade)
        return 200, {"Access-Control-Allow-Origin": "*"}, b"ok" if is_fine else b"fail"

    def on_certificates(self, _part, request):
        pems = [key(owner).certificate(days).public_bytes(Encoding.PEM) for owner, days in self.certificates]
        listed = [{"encrypt_certificate": sealed(pem, "certificate")} for pem in pems]
        return (200, {"data": listed}) if listed else error(404, "RESOURCE_NOT_EXISTS")

    def describe(self, trade):
        facts = {"appid": trade.request["appid"], "mchid": MCH_ID, "out_trade_no": trade.number}
        facts["trade_state"] = STATES[trade.state]
        if trade.state != "paid":
            return facts
        total = int(trade.amount * 100)
        return facts | {
            "transaction_id": trade.id,
            "success_time": trade.at.isoformat(timespec="seconds"),
            # The buyer used a coupon of one fen.
            "amount": {"total": total, "payer_total": total - 1, "currency": "CNY"},
        }

    def on_query(self, number, request):
        return (200, self.describe(self.trades[number])) if number in self.trades else error(404, "ORDER_NOT_EXIST")

    def on_close(self, number, request):
        if self.trades[number].state == "paid":
            return error(400, "ORDER_PAID")
        self.trades[number].state = "closed"
        return 204, None

    def on_refund(self, _part, request):
        number, trade = request["out_refund_no"], self.trades[request["out_trade_no"]]
        amount = Decimal(request["amount"]["refund"]) / 100
        assert trade.state == "paid"
        assert request["amount"]["total"] == trade.amount * 100
        assert re.fullmatch(r"\w{6,64}", number)
        if number not in self.refunds:
            earlier = [refund for refund in self.refunds.values() if refund.request["out_trade_no"] == trade.number]
            if self.now - trade.at >= timedelta(days=365) or len(earlier) >= 50:
                return error(400, "INVALID_REQUEST")
            assert self.refunded(trade) + amount <= trade.amount
            self.refunds[number] = Entry(number, amount, self.refund_state, request, self.now)
        return self.on_query_refund(number, request)

    def on_query_refund(self, number, request):
        if not (refund := self.refunds.get(number)):
            return error(404, "RESOURCE_NOT_EXISTS")
        created = refund.at.isoformat(timespec="seconds")
        return 200, {**self.describe_refund(refund), "status": refund.state, "create_time": created}

    def describe_refund(self, refund):
        return {"refund_id": refund.id, "out_refund_no": refund.number, "amount": {"refund": int(refund.amount * 100)}}

    def bill_file(self, day):
        trades, refunds = self.of_day(day)
        rows = [
            [t.at, MCH_ID, t.id, t.number, "SUCCESS", 0, 0, "", "橙子,5斤", "0.06000", f"{t.amount:.2f}", 0]
            for t in trades
        ]
        rows += [
            [r.at, MCH_ID, 0, 0, "REFUND", r.id, r.number, r.state, "", "-0.06000", 0, f"{r.amount:.2f}"]
            for r in refunds
        ]
        lines = [BILL_HEADER, *(",".join(f"`{cell}" for cell in row) for row in rows), *self.odd_lines]
        return "\r\n".join([*lines, "总交易单数,应结订单总金额", f"`{len(rows)},`0.00", ""]).encode("utf-8-sig")

    def on_bill(self, _part, request):
        day = request["bill_date"]
        if not any(self.of_day(day)):
            return error(400, "NO_STATEMENT_EXIST")
        digest, link = hashlib.sha1(self.bill_file(day)).hexdigest(), f"{self.url}/v3/billdownload/file?token={day}"
        return 200, {"hash_type": "SHA1", "hash_value": digest, "download_url": link}

    def on_download(self, _part, request):
        return 200, gzip.compress(self.bill_file(request["token"]) + (b" " if self.alter_bill else b""))

    def notify(self, payment, *, amount=None, number=None, merchant=None, app=None, transaction=None, **signing):
        """Send the callback for a trade as it stands, with any of its facts changed."""
        facts = self.describe(self.trades[payment.payment_no])
        changes = {"out_trade_no": number, "mchid": merchant, "appid": app, "transaction_id": transaction}
        facts |= {name: value for name, value in changes.items() if value}
        if amount:
            facts["amount"]["total"] = int(Decimal(amount) * 100)
        return self.send("TRANSACTION.SUCCESS", facts, **signing)

    def notify_refund(self, refund, state, **changes):
        facts = {**self.describe_refund(self.refunds[refund.provider_no]), "mchid": MCH_ID, "refund_status": state}
        return self.send(f"REFUND.{state}", facts | changes)

    def send(self, event, facts, **signing):
        resource = sealed(json.dumps(facts).encode(), "transaction")
        notice = {"event_type": event, "resource_type": "encrypt-resource", "summary": "通知", "resource": resource}
        body = json.dumps(notice, ensure_ascii=False)
        return self.post(body, "application/json", self.signed(body, **signing))
