from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.registry import Audience
from apps.support.models import GoodwillCredit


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
