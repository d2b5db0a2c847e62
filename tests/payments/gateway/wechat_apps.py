"""The server API of a mini-program and a service account, and WeChat's web sign-in."""

import json
import re
import secrets
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.payments.gateway.books import Books, page, person_in, redirect
from tests.payments.gateway.wechat import APP_ID, SERVICE_APP_ID, openid

SECRETS = {APP_ID: "mini-secret-value", SERVICE_APP_ID: "service-secret-value"}
SESSION_KEY = "session-key-value"
CARRIERS = {"SF": "顺丰速运", "ZTO": "中通快递", "YTO": "圆通速递", "YD": "韵达速递", "KYE": "跨越速运"}
DAY, CLOCK = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?", r"\d\d:\d\d(:\d\d)?"
KEYWORDS = {
    "thing": r".{1,20}",
    "number": r"[0-9.]{1,32}",
    "letter": r"[A-Za-z]{1,32}",
    "character_string": r"[!-~]{1,32}",
    "time": rf"{CLOCK}|{DAY}( {CLOCK})?",
    "date": rf"{DAY}( {CLOCK})?",
    "amount": r"[¥￥]?[0-9]{1,10}(\.[0-9]+)?元?",
    "name": r"[一-鿿A-Za-z]{1,10}|[A-Za-z]{1,20}",
    "phrase": r"[一-鿿]{1,5}",
}
# Each with the AppID whose token it takes.
CALLS = {
    "/wxa/business/getuserphonenumber": ("phone", APP_ID),
    "/cgi-bin/message/subscribe/send": ("message", APP_ID),
    "/cgi-bin/express/delivery/open_msg/get_delivery_list": ("carriers", APP_ID),
    "/wxa/sec/order/is_trade_managed": ("managed", APP_ID),
    "/wxa/sec/order/get_order": ("order", APP_ID),
    "/wxa/sec/order/upload_shipping_info": ("upload", APP_ID),
    "/cgi-bin/message/template/send": ("message", SERVICE_APP_ID),
    "/cgi-bin/user/info": ("follower", SERVICE_APP_ID),
}


class WeChatApps(Books):
    site = "http://testserver"
    # Both AppIDs belong to one Open Platform account.
    gives_unionids = True
    is_trade_managed = True
    token = "first"

    def __init__(self, url, pay):
        super().__init__(url)
        self.wechat_pay, self.codes, self.followers, self.messages, self.uploads = pay, {}, set(), [], {}

    def code(self, person, app_id=APP_ID, scope=None, **more):
        """As `wx.login` or the web sign-in gives it."""
        code, facts = secrets.token_hex(8), {"openid": openid(app_id, person), **more}
        if self.gives_unionids and scope != "snsapi_base":
            facts["unionid"] = f"union-{person}"
        self.codes[code] = app_id, {**facts, **({"scope": scope} if scope else {"session_key": SESSION_KEY})}
        return code

    def web_code(self, person, scope="snsapi_base", **more):
        return self.code(person, SERVICE_APP_ID, scope, **more)

    def answer(self, method, path, headers, body):
        url = urlsplit(path)
        query = dict(parse_qsl(url.query))
        if url.path == "/connect/oauth2/authorize":
            return self.authorize(query, headers)
        assert b"\\u" not in body, "WeChat would show the escapes"
        request = json.loads(body) if body else query
        if url.path.startswith("/sns/"):
            reply = self.fault("sign_in") or self.exchange(url.path, query)
        elif url.path == "/cgi-bin/stable_token":
            assert SECRETS[request["appid"]] == request["secret"]
            reply = {"access_token": f"{request['appid']}-{self.token}", "expires_in": 7200}
        else:
            call, app_id = CALLS[url.path]
            is_current = query["access_token"] == f"{app_id}-{self.token}"
            reply = (self.fault(call) or getattr(self, f"on_{call}")(request, app_id)) if is_current else 40001
        reply = {"errcode": reply, "errmsg": "refused"} if isinstance(reply, int) else reply
        return 502 if reply.get("errcode") == 502 else 200, {}, json.dumps(reply, ensure_ascii=False).encode()

    def authorize(self, query, headers):
        if not (person := person_in(headers)):
            return page("请在微信客户端打开链接", 403)
        assert list(query)[:5] == ["appid", "redirect_uri", "response_type", "scope", "state"]
        assert (query["appid"], query["response_type"]) == (SERVICE_APP_ID, "code")
        assert re.fullmatch(r"[A-Za-z0-9]{1,128}", query["state"])
        if not query["redirect_uri"].startswith(f"{self.site}/"):
            return page("redirect_uri域名与后台配置不一致，错误码：10003", 403)
        self.calls.append(query["scope"])
        back = f"{query['redirect_uri']}?{urlencode({'state': query['state']})}"
        allowed = f"{back}&code={self.web_code(person, query['scope'])}"
        return (
            redirect(allowed) if query["scope"] == "snsapi_base" else page("申请获取你的昵称", 允许=allowed, 拒绝=back)
        )

    def exchange(self, path, query):
        app_id, name = (APP_ID, "js_code") if path == "/sns/jscode2session" else (SERVICE_APP_ID, "code")
        assert (query["appid"], query["secret"]) == (app_id, SECRETS[app_id])
        issued_to, facts = self.codes.get(query[name], (None, None))
        if issued_to != app_id:
            return 40029
        self.codes[query[name]] = app_id, 40163
        return facts

    def on_phone(self, request, app_id):
        """The code is the number, after its country code and a hyphen if that is not 86."""
        country, _dash, number = request["code"].rpartition("-")
        return {"phone_info": {"countryCode": int(country or 86), "purePhoneNumber": number}}

    def follows(self, someone):
        return someone in {openid(SERVICE_APP_ID, person) for person in self.followers}

    def on_follower(self, request, app_id):
        unionid = f"union-{request['openid'].partition('-')[2]}"
        return {"subscribe": 1, "unionid": unionid} if self.follows(request["openid"]) else {"subscribe": 0}

    def on_message(self, request, app_id):
        if not request["touser"].startswith(openid(app_id, "")):
            return 40003
        if app_id == SERVICE_APP_ID and not self.follows(request["touser"]):
            return 43004
        for keyword, field in request["data"].items():
            if not re.fullmatch(KEYWORDS[keyword.rstrip("0123456789")], field["value"]):
                return 47003
        self.messages.append(request)
        return {"errcode": 0, "msgid": 77}

    def on_carriers(self, request, app_id):
        return {"delivery_list": [{"delivery_id": code, "delivery_name": name} for code, name in CARRIERS.items()]}

    def on_managed(self, request, app_id):
        assert request["appid"] == app_id
        return {"is_trade_managed": self.is_trade_managed}

    def paid(self, transaction_id):
        trades = self.wechat_pay.trades.values()
        return next((t for t in trades if t.id == transaction_id and t.at and t.request["appid"] == APP_ID), None)

    def is_frozen(self, payment):
        return bool(self.paid(payment.transaction_id)) and payment.transaction_id not in self.uploads

    def on_order(self, request, app_id):
        if not (trade := self.paid(request["transaction_id"])):
            return 10060001
        order = {"openid": trade.request["payer"]["openid"], "order_state": 1}
        if earlier := self.uploads.get(trade.id):
            order |= {"order_state": 2, "shipping": {"logistics_type": earlier[-1]["logistics_type"]}}
        return {"order": order | ({"order_state": 5} if self.wechat_pay.refunded(trade) == trade.amount else {})}

    def on_upload(self, request, app_id):
        assert request["order_key"]["order_number_type"] == 2
        if not (trade := self.paid(request["order_key"]["transaction_id"])):
            return 10060001
        entries, by_courier = request["shipping_list"], request["logistics_type"] == 1
        assert request["logistics_type"] in (1, 2, 3, 4)
        assert request["payer"] == trade.request["payer"]
        assert datetime.fromisoformat(request["upload_time"]).tzinfo
        if request["delivery_mode"] == 1:
            assert len(entries) == 1
        else:
            assert (by_courier, "is_all_delivered" in request, 1 <= len(entries) <= 15) == (True, True, True)
        assert len({entry.get("tracking_no") for entry in entries}) == len(entries)
        for entry in entries:
            assert 0 < len(entry["item_desc"]) <= 120
            assert not by_courier or (entry["tracking_no"] and entry["express_company"] in CARRIERS)
            assert entry.get("express_company") != "SF" or re.search(r"\*\d{4}$", entry["contact"]["receiver_contact"])
        if len(self.uploads.setdefault(trade.id, [])) >= 2:
            return 10060003
        self.uploads[trade.id].append(request)
        return {"errcode": 0}
