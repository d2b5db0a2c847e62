"""快递100's subscription, query and push. Requests are forms with JSON in `param`, signed with upper-case MD5."""

import hashlib
import hmac
import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import requests
from django.conf import settings
from django.urls import reverse

from apps.core import clock
from apps.core.outside import UnavailableError, outside_call, require_no_transaction
from apps.fulfillment.models import Package
from apps.fulfillment.models.tracking import Step, Waybill
from apps.orders.carriers import Carrier

State = Waybill.State
TIMEOUT_SECONDS = 5
MAX_STEPS = 100
MAX_STEP_LENGTH = 500
BEIJING = ZoneInfo("Asia/Shanghai")
COMPANIES: dict[str, str] = {
    Carrier.SF: "shunfeng",
    Carrier.JD: "jd",
    Carrier.EMS: "ems",
    Carrier.POST: "youzhengguonei",
    Carrier.ZTO: "zhongtong",
    Carrier.YTO: "yuantong",
    Carrier.STO: "shentong",
    Carrier.YUNDA: "yunda",
    Carrier.JT: "jtexpress",
    Carrier.DEPPON: "debangkuaidi",
}
NEED_A_PHONE = (Carrier.SF, Carrier.ZTO)
# Any other code, such as a handover or a step at customs, is a parcel on its way.
STATES = {
    "1": State.COLLECTED,
    "2": State.TROUBLE,
    "3": State.DELIVERED,
    "4": State.RETURNED,
    "5": State.OUT_FOR_DELIVERY,
    "6": State.RETURNING,
    "13": State.TROUBLE,
    "14": State.REFUSED,
}
# The same code means one thing for a subscription and another for a query.
SUBSCRIBED, SUBSCRIPTION_REFUSED = ("200", "501"), ("700", "701", "702")
NO_RECORD, QUERY_REFUSED = "500", ("400", "408")


class CallFailedError(Exception):
    """It says nothing about the parcel."""


class OutageError(CallFailedError):
    """Other calls would fail too."""


class NumberRefusedError(Exception):
    """The number, its carrier or its phone was not accepted."""


class BadPushError(Exception):
    pass


@dataclass(frozen=True)
class Report:
    """A parcel's whole way, the newest step first."""

    state: str = State.UNKNOWN
    steps: tuple[Step, ...] = ()


def account() -> dict[str, str]:
    return {
        "KUAIDI100_KEY": settings.KUAIDI100_KEY,
        "KUAIDI100_CUSTOMER": settings.KUAIDI100_CUSTOMER,
        "PUBLIC_URL": settings.PUBLIC_URL,
    }


def is_configured() -> bool:
    return all(account().values())


def lookup_url(package: Package) -> str:
    """The public page, which needs no account. Without a company it guesses one from the number."""
    if not package.tracking_no:
        return ""
    query = {"com": COMPANIES.get(package.carrier_code, ""), "nu": package.tracking_no}
    return f"https://www.kuaidi100.com/chaxun?{urlencode(query)}"


def subscribe(waybill: Waybill) -> None:
    callback = settings.PUBLIC_URL + reverse("tracking-push", args=[waybill.pk])
    param = {
        "company": COMPANIES[waybill.carrier_code],
        "number": waybill.tracking_no,
        "key": settings.KUAIDI100_KEY,
        "parameters": {"callbackurl": callback, "salt": waybill.salt, "phone": waybill.phone_tail},
    }
    code, reply = _post("/poll", schema="json", param=json.dumps(param))
    if code not in SUBSCRIBED:
        raise (NumberRefusedError if code in SUBSCRIPTION_REFUSED else CallFailedError)(_complaint(code, reply))


def query(waybill: Waybill) -> Report:
    param = json.dumps(
        {"com": COMPANIES[waybill.carrier_code], "num": waybill.tracking_no, "phone": waybill.phone_tail}
    )
    customer = settings.KUAIDI100_CUSTOMER
    sign = _sign(param + settings.KUAIDI100_KEY + customer)
    code, reply = _post("/poll/query.do", customer=customer, param=param, sign=sign)
    if code == NO_RECORD:
        return Report()
    if code != "200":
        raise (NumberRefusedError if code in QUERY_REFUSED else CallFailedError)(_complaint(code, reply))
    try:
        return _report(waybill, reply)
    except ValueError as error:
        raise CallFailedError(str(error)) from None


def read_push(waybill: Waybill, param: str, sign: str) -> Report:
    if not hmac.compare_digest(_sign(param + waybill.salt).encode(), sign.upper().encode()):
        raise BadPushError("wrong signature")
    try:
        return _report(waybill, json.loads(param)["lastResult"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise BadPushError(repr(error)) from None


def push_answer(problem: str = "") -> dict[str, Any]:
    return {"result": not problem, "returnCode": "500" if problem else "200", "message": problem or "成功"}


def _sign(text: str) -> str:
    return hashlib.md5(text.encode()).hexdigest().upper()


def _post(path: str, **form: str) -> tuple[str, dict[str, Any]]:
    require_no_transaction()
    try:
        with outside_call("kuaidi100", TIMEOUT_SECONDS):
            response = requests.post(
                settings.KUAIDI100_URL + path, form, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
        response.raise_for_status()
        reply = json.loads(response.content)
    except (requests.RequestException, UnavailableError, ValueError) as error:
        raise OutageError(type(error).__name__) from None
    if not isinstance(reply, dict):
        raise OutageError("The reply cannot be read.")
    return str(reply.get("returnCode") or reply.get("status")), reply


def _complaint(code: str, reply: dict[str, Any]) -> str:
    return _text(f"{code} {reply.get('message', '')}")


def _text(value: object) -> str:
    """One line that any database can store."""
    printable = "".join(char if char.isprintable() else " " for char in str(value or ""))
    return " ".join(printable.split())[:MAX_STEP_LENGTH]


def _report(waybill: Waybill, result: Any) -> Report:
    try:
        steps = [
            Step(_moment(row.get("ftime") or row["time"]), _text(row["context"])) for row in result.get("data") or ()
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError("The steps cannot be read.") from None
    if steps and str(result.get("nu")).upper() != waybill.tracking_no:
        raise ValueError("It is about another number.")
    # A step that is dated far ahead would make every true report look older.
    latest = clock.now() + timedelta(days=1)
    steps = sorted((step for step in steps if step.at < latest), key=lambda step: step.at, reverse=True)
    return Report(STATES.get(str(result.get("state")), State.MOVING), tuple(steps[:MAX_STEPS])) if steps else Report()


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.year < 2000:
        raise ValueError(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=BEIJING)
