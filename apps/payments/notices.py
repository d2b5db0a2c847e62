from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.registry import Audience
from apps.payments.models import Refund


@notice(
    "payment.returned",
    Audience.BUYER,
    _("Your payment was returned"),
    _("Your ¥{amount} for {order_no} arrived after it had closed or been paid, and was refunded in full."),
)
def returned(ctx: Context, refund: Refund, payload: dict[str, Any]) -> Letters:
    yield Letter(refund.payment.user_id, refund, {"amount": refund.amount, "order_no": refund.payment.source_no})


@notice(
    "refund.sent_to_balance",
    Audience.BUYER,
    _("Your refund is in your balance"),
    _("¥{amount} for {order_no} could not go back the way that you paid. You can withdraw it from your balance."),
)
def sent_to_balance(ctx: Context, refund: Refund, payload: dict[str, Any]) -> Letters:
    yield Letter(refund.payment.user_id, refund, {"amount": refund.amount, "order_no": refund.payment.source_no})
