import hashlib
import io
import json
import re
import zipfile
from datetime import datetime, timedelta
from decimal import Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.payments.gateway.books import BEIJING, Books, Entry, key, page, person_in, redirect

APP_ID, SELLER_ID = "2021000000000001", "2088000000000001"
STATES = {"waiting": "WAIT_BUYER_PAY", "paid": "TRADE_SUCCESS", "closed": "TRADE_CLOSED"}
BILL_HEADER = "支付宝交易号,商户订单号,业务类型,商品名称,完成时间,订单金额（元）,退款批次号/请求号,服务费（元）"
TIME = "%Y-%m-%d %H:%M:%S"
CALLS = {
    "alipay.trade.precreate": "create",
    "alipay.trade.wap.pay": "open",
    "alipay.trade.query": "query",
    "alipay.trade.close": "close",
    "alipay.trade.refund": "refund",
    "alipay.trade.fastpay.refund.query": "query_refund",
    "alipay.data.dataservice.bill.downloadurl.query": "bill",
}


def error(code):
    return {"code": "40004", "msg": "Business Failed", "sub_code": code, "sub_msg": "请求失败"}


def joined(fields):
    return "&".join(f"{name}={value}" for name, value in sorted(fields.items()))


def serial_of(owner):
    certificate = key(owner).certificate()
    return hashlib.md5(f"{certificate.issuer.rfc4514_string()}{certificate.serial_number}".encode()).hexdigest()


class GbkName(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):  # noqa: N802
        return self.filename.encode("gbk"), self.flag_bits


class Alipay(Books):
    name = "alipay"
    has_certificates = False
    # The product of its contract for QR codes. None is 当面付.
    qr_product = None

    def answer(self, method, path, headers, body):
        url = urlsplit(path)
        fields = dict(parse_qsl(url.query))
        if url.path == "/bill.zip":
            return 200, {"Content-Type": "application/zip"}, self.bill_file(fields["day"])
        if url.path == "/paid":
            trade = self.take_money(self.trades[fields["number"]])
            return redirect(f"{trade.request['return_url']}?out_trade_no={trade.number}")
        signature = fields.pop("sign")
        key("merchant").verify(joined(fields), signature)
        assert (url.path, fields["app_id"], fields["sign_type"]) == ("/gateway.do", APP_ID, "RSA2")
        sent_at = datetime.fromisoformat(fields["timestamp"]).replace(tzinfo=BEIJING)
        assert abs(datetime.now(BEIJING) - sent_at) < timedelta(minutes=5)
        call = CALLS[fields["method"]]
        named = [serial_of("merchant"), serial_of("platform")] if self.has_certificates else [None, None]
        code = self.fault(call)
        if [fields.get("app_cert_sn"), fields.get("alipay_root_cert_sn")] != named:
            code = "isv.missing-app-cert-sn"
        reply = error(code) if code else getattr(self, f"on_{call}")({**fields, **json.loads(fields["biz_content"])})
        if call == "open":
            if person_in(headers) or "sub_code" in reply:
                return page(reply.get("sub_code", "请在浏览器中打开"), 403)
            return page("支付宝", 确认付款=f"/paid?number={reply['out_trade_no']}", 放弃=fields["return_url"])
        text = json.dumps({"code": "10000", "msg": "Success", **reply}, ensure_ascii=False)
        serial = f'"alipay_cert_sn":"{serial_of("alipay")}",' if self.has_certificates else ""
        content = (
            f'{{"{fields["method"].replace(".", "_")}_response":{text},{serial}"sign":"{self.signer.sign(text)}"}}'
        )
        return 200, {"Content-Type": "text/html;charset=utf-8"}, content.encode()

    def on_create(self, request, state="unopened"):
        number = request["out_trade_no"]
        assert re.fullmatch(r"\d+\.\d\d", request["total_amount"])
        assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", request["time_expire"])
        assert not set("/=&") & set(request["subject"])
        if state == "unopened" and request.get("product_code") != self.qr_product:
            return error("ACQ.ACCESS_FORBIDDEN")
        if datetime.fromisoformat(request["time_expire"]).replace(tzinfo=BEIJING) - self.now < timedelta(minutes=1):
            return error("ACQ.INVALID_PARAMETER")
        trade = self.trades.setdefault(number, Entry(number, Decimal(request["total_amount"]), state, request))
        trade.offered_at = self.now
        return {"out_trade_no": number, "qr_code": f"{self.url}/qr/{trade.id}"}

    def on_open(self, request):
        """The buyer's browser follows the link."""
        assert request["product_code"] == "QUICK_WAP_WAY"
        return self.on_create(request, "waiting")

    def known(self, request):
        """Until the buyer scans or opens it, a trade does not exist."""
        trade = self.trades.get(request["out_trade_no"])
        return trade if trade and trade.state != "unopened" else None

    def describe(self, trade, paid_at):
        state = "closed" if self.refunded(trade) == trade.amount else trade.state
        facts = {"out_trade_no": trade.number, "trade_no": trade.id, "total_amount": f"{trade.amount:.2f}"}
        return {**facts, "trade_status": STATES[state], **({paid_at: f"{trade.at:{TIME}}"} if trade.at else {})}

    def on_query(self, request):
        trade = self.known(request)
        return self.describe(trade, "send_pay_date") if trade else error("ACQ.TRADE_NOT_EXIST")

    def on_close(self, request):
        trade = self.known(request)
        if not trade or trade.state != "waiting":
            return error("ACQ.TRADE_STATUS_ERROR" if trade else "ACQ.TRADE_NOT_EXIST")
        trade.state = "closed"
        return {"out_trade_no": trade.number}

    def on_refund(self, request):
        number, trade, amount = request["out_request_no"], self.known(request), Decimal(request["refund_amount"])
        assert trade.state == "paid"
        if is_new := number not in self.refunds:
            if self.now - trade.at >= timedelta(days=365):
                return error("ACQ.TRADE_HAS_FINISHED")
            assert self.refunded(trade) + amount <= trade.amount
            self.refunds[number] = Entry(number, amount, "SUCCESS", request, self.now, trade.id)
        return {
            "fund_change": "Y" if is_new else "N",
            "refund_fee": f"{self.refunded(trade):.2f}",
            "gmt_refund_pay": f"{self.refunds[number].at:{TIME}}",
        }

    def on_query_refund(self, request):
        if not (refund := self.refunds.get(request["out_request_no"])):
            return {}
        return {
            "out_request_no": refund.number,
            "refund_amount": f"{refund.amount:.2f}",
            "refund_status": "REFUND_SUCCESS",
            "gmt_refund_pay": f"{refund.at:{TIME}}",
        }

    def on_bill(self, request):
        day = request["bill_date"]
        link = {"bill_download_url": f"{self.url}/bill.zip?day={day}"}
        return link if any(self.of_day(day)) else error("isp.bill_not_exist")

    def bill_file(self, day):
        trades, refunds = self.of_day(day)
        rows = [f"{t.id}\t,{t.number}\t,交易\t,橙子,{t.at:{TIME}},{t.amount:.2f},\t,-0.06" for t in trades]
        rows += [f"{r.id}\t,\t,退款\t,橙子,{r.at:{TIME}},-{r.amount:.2f},{r.number}\t,0.06" for r in refunds]
        lines = [
            "#支付宝业务明细查询",
            f"#账号：[{SELLER_ID}0156]",
            BILL_HEADER,
            *rows,
            *self.odd_lines,
            "#业务明细列表结束",
            "",
        ]
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(GbkName(f"{SELLER_ID}_{day}_业务明细(汇总).csv"), "#汇总".encode("gbk"))
            archive.writestr(GbkName(f"{SELLER_ID}_{day}_业务明细.csv"), "\r\n".join(lines).encode("gbk"))
        return packed.getvalue()

    def notify(self, payment, *, signer=None, age=0, state=None, **changes):
        """Send the callback for a trade as it stands, with any of its facts changed."""
        names = {
            "amount": "total_amount",
            "number": "out_trade_no",
            "merchant": "seller_id",
            "app": "app_id",
            "transaction": "trade_no",
        }
        fields = {
            **self.describe(self.trades[payment.payment_no], "gmt_payment"),
            "notify_time": f"{datetime.now(BEIJING) - timedelta(seconds=age):{TIME}}",
            "app_id": APP_ID,
            "seller_id": SELLER_ID,
            "subject": "橙子 5+1 斤",
            **({"trade_status": state} if state else {}),
            **{names[name]: value for name, value in changes.items()},
        }
        signed = {**fields, "sign_type": "RSA2", "sign": (signer or self.signer).sign(joined(fields))}
        return self.post(urlencode(signed), "application/x-www-form-urlencoded; charset=utf-8")
