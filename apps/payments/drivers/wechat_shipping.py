"""The mini-program's shipping service (发货信息管理). A finished upload can be repeated only once, so we ask first."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.cache import cache
from django.utils.translation import gettext as _

from apps.accounts.wechat.client import WeChatError, mini_program
from apps.payments.drivers.base import LastingError, ProviderError
from apps.payments.handovers import Handover, Parcel, Way
from apps.payments.models import BEIJING, Payment

MAX_PARCELS, GOODS_LENGTH = 15, 120
TO_BE_SHIPPED, REFUNDED = 1, 5
# Busy, a payment that this service has not heard of yet, or an upload that it has, which the next look shows.
TRY_AGAIN = (-1, 10060001, 10060012, 10060019, 10060023)
REMEMBERED_SECONDS = 3600


def _remembered(path: str, payload: dict[str, Any]) -> Any:
    app = mini_program()
    return cache.get_or_set(f"wechat:{app.id}:{path}", lambda: app.call(path, payload), REMEMBERED_SECONDS)


def _entries(parcels: Sequence[Parcel]) -> list[dict[str, Any]]:
    """Those whose carrier WeChat knows, once for each number."""
    listed = _remembered("/cgi-bin/express/delivery/open_msg/get_delivery_list", {})["delivery_list"]
    ids = {carrier[key]: carrier["delivery_id"] for carrier in listed for key in ("delivery_name", "delivery_id")}
    entries = {}
    for parcel in parcels:
        if company := ids.get(parcel.carrier):
            entries[parcel.tracking_no] = {
                "tracking_no": parcel.tracking_no,
                "express_company": company,
                "item_desc": parcel.goods[:GOODS_LENGTH],
                **({"contact": {"receiver_contact": parcel.masked_phone}} if company == "SF" else {}),
            }
    return list(entries.values())[:MAX_PARCELS]


def upload(payment: Payment, handover: Handover, now: datetime) -> Way | None:
    if not mini_program().is_configured:
        raise LastingError(_("Set WECHAT_APP_ID and WECHAT_APP_SECRET."))
    try:
        if not _remembered("/wxa/sec/order/is_trade_managed", {"appid": mini_program().id})["is_trade_managed"]:
            return None
        order = mini_program().call("/wxa/sec/order/get_order", {"transaction_id": payment.transaction_id})["order"]
        if order["order_state"] == TO_BE_SHIPPED:
            return _send(payment, order["openid"], handover, now)
    except WeChatError as error:
        raise (ProviderError if error.code in TRY_AGAIN else LastingError)(str(error)) from None
    # A reply was lost, or someone used WeChat's console.
    return None if order["order_state"] == REFUNDED else Way(order["shipping"]["logistics_type"])


def _send(payment: Payment, openid: str, handover: Handover, now: datetime) -> Way:
    entries = _entries(handover.parcels) if handover.parcels else []
    way = Way.LOCAL if handover.parcels and not entries else handover.way
    report = {
        "order_key": {"order_number_type": 2, "transaction_id": payment.transaction_id},
        "logistics_type": way.value,
        **({"delivery_mode": 2, "is_all_delivered": True} if len(entries) > 1 else {"delivery_mode": 1}),
        "shipping_list": entries or [{"item_desc": payment.subject}],
        "upload_time": now.astimezone(BEIJING).isoformat(timespec="milliseconds"),
        "payer": {"openid": openid},
    }
    mini_program().call("/wxa/sec/order/upload_shipping_info", report)
    return way
