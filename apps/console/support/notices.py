from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.console.models import GoodwillCredit
from apps.core.commands import Context
from apps.notifications.posting import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff
from apps.notifications.registry import Audience
from apps.orders.models import Order


@notice(
    "goodwill.credited",
    Audience.BUYER,
    _("A goodwill credit for you"),
    _("We are sorry for the trouble, and have added ¥{amount} to your balance."),
)
def credited(ctx: Context, credit: GoodwillCredit, payload: dict[str, Any]) -> Letters:
    yield Letter(credit.user_id, credit, {"amount": credit.amount})


@notice(
    "goodwill.rejected",
    Audience.STAFF,
    _("A goodwill credit was rejected"),
    _("Goodwill credit {credit_no} that you requested was rejected: {reason}"),
)
def rejected(ctx: Context, credit: GoodwillCredit, payload: dict[str, Any]) -> Letters:
    yield Letter(credit.requested_by_id, credit, {"credit_no": credit.credit_no, "reason": credit.review_remark})


@notice(
    "order.address_corrected",
    Audience.ACCOUNT_HOLDER,
    _("An order's address was corrected"),
    _("Customer service corrected the address of order {order_no}. Please check it on the order."),
)
def address_corrected(ctx: Context, order: Order, payload: dict[str, Any]) -> Letters:
    sellers = merchant_staff(order.merchant, "orders.ship_order", order) if order.paid_at else []
    for user_id in (order.user_id, *sellers):
        yield Letter(user_id, order, {"order_no": order.order_no}, str(payload["version"]))
