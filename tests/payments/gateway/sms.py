"""Aliyun's and Tencent's SendSms."""

import hashlib
import hmac
import json
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from tests.payments.gateway.books import Books

KEY_ID, KEY_SECRET, SIGN_NAME, APP_ID, CODE_TEMPLATE = "sms-key-id", "sms-key-secret", "示例农场", "1400000001", "1001"
# The approved ones, with their variables.
TEMPLATES = {CODE_TEMPLATE: ["code"], "1002": ["goods", "deadline"], "1003": ["amount"], "1004": []}


class Text(NamedTuple):
    phone: str
    template: str
    values: list


def _mac(secret, text):
    return hmac.new(secret, text.encode(), "sha256")


def _request_hash(authorization, query, headers, body):
    names = re.search(r"SignedHeaders=([^,]+)", authorization)[1]
    signed = "".join(f"{name}:{headers[name].strip()}\n" for name in names.split(";"))
    pairs = "&".join(f"{name}={quote(value, safe='~')}" for name, value in sorted(query.items()))
    return hashlib.sha256(
        f"POST\n/\n{pairs}\n{signed}\n{names}\n{hashlib.sha256(body).hexdigest()}".encode()
    ).hexdigest()


class Sms(Books):
    def __init__(self, url):
        super().__init__(url)
        self.texts = []

    def last_code(self, phone):
        return [text.values[0] for text in self.texts if text[:2] == (phone, CODE_TEMPLATE)][-1]

    def answer(self, method, path, headers, body):
        claim, query = headers["Authorization"], dict(parse_qsl(urlsplit(path).query))
        provider = self.aliyun if claim.startswith("ACS3-") else self.tencent
        status, reply = provider(claim, _request_hash(claim, query, headers, body), headers, query or json.loads(body))
        return status, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    def deliver(self, phone, sign_name, template, values):
        """Gives why it was not sent, if it was not."""
        if not re.fullmatch(r"1[3-9]\d{9}", phone):
            return "number"
        if sign_name != SIGN_NAME or template not in TEMPLATES or len(values) != len(TEMPLATES[template]):
            return "template"
        if not all(isinstance(value, str) and 0 < len(value) <= 35 for value in values):
            return "values"
        return self.fault("send") or self.texts.append(Text(phone, template, values))

    def aliyun(self, claim, digest, headers, request):
        assert (headers["x-acs-action"], headers["x-acs-version"]) == ("SendSms", "2017-05-25")
        signature = _mac(KEY_SECRET.encode(), f"ACS3-HMAC-SHA256\n{digest}").hexdigest()
        if not (f"Credential={KEY_ID}," in claim and claim.endswith(signature)):
            return 400, {"Code": "SignatureDoesNotMatch", "Message": "refused", "RequestId": "1"}
        given, template = json.loads(request["TemplateParam"]), request["TemplateCode"]
        values = [given.get(name) for name in TEMPLATES.get(template, ())]
        if why := self.deliver(request["PhoneNumbers"], request["SignName"], template, values):
            return 200, {"Code": "isv.BUSINESS_LIMIT_CONTROL" if why == "limit" else f"isv.{why}", "Message": "refused"}
        return 200, {"Code": "OK", "Message": "OK", "BizId": f"sms-{len(self.texts)}"}

    def tencent(self, claim, digest, headers, request):
        assert (headers["X-TC-Action"], headers["X-TC-Version"]) == ("SendSms", "2021-01-11")
        scope, secret = re.search(rf"Credential={KEY_ID}/([^,]+)", claim)[1], f"TC3{KEY_SECRET}".encode()
        for step in scope.split("/"):
            secret = _mac(secret, step).digest()
        signature = _mac(secret, f"TC3-HMAC-SHA256\n{headers['X-TC-Timestamp']}\n{scope}\n{digest}").hexdigest()
        if not claim.endswith(signature):
            error = {"Code": "AuthFailure.SignatureFailure", "Message": "refused"}
            return 200, {"Response": {"Error": error, "RequestId": "1"}}
        (number,) = request["PhoneNumberSet"]
        assert (request["SmsSdkAppId"], number[:3], bool(headers["X-TC-Region"])) == (APP_ID, "+86", True)
        why = self.deliver(number[3:], request["SignName"], request["TemplateId"], request["TemplateParamSet"])
        code = {None: "Ok", "limit": "LimitExceeded.PhoneNumberDailyLimit"}.get(why, f"FailedOperation.{why}")
        status = {"Code": code, "Message": "", "SerialNo": f"sms-{len(self.texts)}"}
        return 200, {"Response": {"SendStatusSet": [status], "RequestId": "1"}}
