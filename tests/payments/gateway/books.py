"""What both providers keep: trades, refunds, keys, and the faults that a test asks for."""

import base64
import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import count
from zoneinfo import ZoneInfo

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from django.test import Client

BEIJING = ZoneInfo("Asia/Shanghai")
serials = count(4200000001)


class Key:
    def __init__(self):
        self.private = rsa.generate_private_key(65537, 2048)
        pem = serialization.Encoding.PEM
        self.private_pem = self.private.private_bytes(
            pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        self.public_pem = self.private.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)

    def sign(self, text):
        return base64.b64encode(self.private.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256())).decode()

    def verify(self, text, signature):
        self.private.public_key().verify(
            base64.b64decode(signature), text.encode(), padding.PKCS1v15(), hashes.SHA256()
        )


@cache
def key(owner):
    """Generated once for each run. The owners are merchant, wechat, alipay and stranger."""
    return Key()


@dataclass
class Entry:
    """A trade or a refund."""

    number: str
    amount: Decimal
    state: str
    request: dict
    at: datetime | None = None
    id: str = ""

    def __post_init__(self):
        self.id = self.id or str(next(serials))


class Books:
    name = ""

    def __init__(self, url):
        self.url = url
        self.lock = threading.Lock()
        self.trades, self.refunds, self.calls = {}, {}, []
        self.faults = defaultdict(list)
        self.stay_silent = False
        self.signer = key(self.name)
        # The providers' business time, for what the daily bills show.
        self.now = datetime.now(BEIJING)

    def fail(self, call, how, times=1):
        """The next such calls are refused with the code `how`. With "timeout" they act, but never answer."""
        self.faults[call] += [how] * times

    def fault(self, call):
        self.calls.append(call)
        how = self.faults[call].pop(0) if self.faults[call] else None
        self.stay_silent = how == "timeout"
        return None if self.stay_silent else how

    def pay(self, payment):
        """The buyer pays. No callback is sent."""
        trade = self.trades[payment.payment_no]
        assert trade.state in ("unopened", "waiting")
        trade.state, trade.at = "paid", self.now
        return trade

    def refunded(self, trade):
        own = [refund for refund in self.refunds.values() if refund.request["out_trade_no"] == trade.number]
        return sum(refund.amount for refund in own)

    def of_day(self, day):
        return [
            [entry for entry in rows.values() if entry.at and str(entry.at.date()) == day]
            for rows in (self.trades, self.refunds)
        ]

    def post(self, body, content_type, headers=None):
        client = Client(enforce_csrf_checks=True)
        return client.post(f"/api/v1/payment-callbacks/{self.name}", body, content_type, headers=headers)
