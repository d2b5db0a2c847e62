from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.models import Buyback
from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience


def _values(buyback: Buyback) -> dict[str, object]:
    return {"goods": buyback.batch.goods, "quantity": buyback.physical_qty, "amount": buyback.payable_amount}


@notice(
    "pickup.buyback_proposed",
    Audience.STAFF,
    _("An overdue pickup's buyback awaits review"),
    _("{quantity} of {goods} were not picked up, and are to be bought back for ¥{amount}."),
)
def proposed(ctx: Context, buyback: Buyback, payload: dict[str, Any]) -> Letters:
    for user_id in platform_staff("settlement.review_buyback", buyback):
        if user_id != buyback.prepared_by_id:
            yield Letter(user_id, buyback, _values(buyback))


@notice(
    "pickup.bought_back",
    Audience.BUYER,
    _("Your uncollected goods were bought back"),
    _("The platform bought back the {quantity} of {goods} that were not picked up. ¥{amount} goes to your balance."),
)
def bought_back(ctx: Context, buyback: Buyback, payload: dict[str, Any]) -> Letters:
    yield Letter(buyback.user_id, Pickup(pk=buyback.pickup_id), _values(buyback))
