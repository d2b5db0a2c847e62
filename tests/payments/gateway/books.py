"""What both providers keep: trades, refunds, keys, and the faults that a test asks for."""

import base64
import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache, cached_property
from html import escape
from itertools import count
from zoneinfo import ZoneInfo

from cryptography import x509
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

    @cache  # noqa: B019
    def certificate(self, days=365):
        name = x509.Name.from_rfc4514_string("CN=Loopback CA,OU=Tests,O=Fengcang,C=CN")
        end = datetime.now(BEIJING) + timedelta(days=days)
        facts = (name, name, self.private.public_key(), x509.random_serial_number(), end - timedelta(days=999), end)
        return x509.CertificateBuilder(*facts).sign(self.private, hashes.SHA256())

    @property
    def certificate_pem(self):
        return self.certificate().public_bytes(serialization.Encoding.PEM)


def page(text, status=200, **links):
    """A provider's own page, with a link under each label."""
    ways = "".join(f'<p><a href="{escape(url)}">{label}</a></p>' for label, url in links.items())
    head = '<!DOCTYPE html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
    return status, {"Content-Type": "text/html; charset=utf-8"}, f"{head}<h1>{text}</h1>{ways}".encode()


def redirect(url):
    return 302, {"Location": url}, b""


def person_in(headers):
    """Whose WeChat it is. The tests' browsers name them at the end of the user agent."""
    agent = headers.get("User-Agent", "")
    return agent.rpartition(" Person/")[2] if "MicroMessenger" in agent else None


@cache
def key(owner):
    """Generated once for each run. The owners are merchant, wechat, alipay, platform and stranger."""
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
    # When its link or code was last given out.
    offered_at: datetime | None = None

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
        # Lines to add to each day's bill.
        self.odd_lines = []
        # The providers' business time, for what the daily bills show.
        self.now = datetime.now(BEIJING)

    @cached_property
    def signer(self):
        return key(self.name)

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
        return self.take_money(self.trades[payment.payment_no])

    def take_money(self, trade):
        assert trade.state in ("unopened", "waiting")
        assert self.now - trade.offered_at < timedelta(hours=2), "its code has expired"
        trade.state, trade.at = "paid", self.now
        return trade

    def refunded(self, trade):
        own = [refund for refund in self.refunds.values() if refund.request["out_trade_no"] == trade.number]
        return sum(refund.amount for refund in own if refund.state != "CLOSED")

    def of_day(self, day):
        return [
            [entry for entry in rows.values() if entry.at and str(entry.at.date()) == day]
            for rows in (self.trades, self.refunds)
        ]

    def post(self, body, content_type, headers=None):
        client = Client(enforce_csrf_checks=True)
        return client.post(f"/api/v1/payment-callbacks/{self.name}", body, content_type, headers=headers)
