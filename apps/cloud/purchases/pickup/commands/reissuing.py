from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup import vouchers
from apps.cloud.purchases.pickup.progress import MANAGE
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import ReasonForm

REISSUE: dict[str, Any] = {
    "label": _("Reissue the voucher"),
    "hint": _("The old code stops working at once. Only the buyer can see the new one."),
    "states": Pickup.COLLECTABLE,
}


def _reissue(ctx: Context, pickup: Pickup) -> None:
    pickup.voucher_version += 1
    vouchers.sign(pickup)
    pickup.store(ctx)


@command("CW_PICKUP_REISSUE", perm=BUYER, **REISSUE)
def reissue_voucher(ctx: Context, pickup: Pickup) -> None:
    _reissue(ctx, pickup)


@command("CW_PICKUP_REPLACE_VOUCHER", perm=MANAGE, form=ReasonForm, domain="cloud", **REISSUE)
def replace_voucher(ctx: Context, pickup: Pickup, *, reason: str) -> None:
    _reissue(ctx, pickup)
    ctx.emit("pickup.voucher_replaced", pickup, voucher_version=pickup.voucher_version)
