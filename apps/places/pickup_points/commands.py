from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.places.models.pickup_points import INCOMPLETE, PickupPoint

CHANGE = "places.change_pickuppoint"


@command("PICKUP_POINT_ENABLE", label=_("Enable"), perm=CHANGE, states=PickupPoint.enable.sources, usual=True)
def enable_pickup_point(ctx: Context, point: PickupPoint) -> None:
    if not point.is_complete:
        raise BusinessError("POINT_REQUIRED", INCOMPLETE)
    point.enable(ctx)


@command(
    "PICKUP_POINT_DISABLE",
    label=_("Disable"),
    perm=CHANGE,
    hint=_("Buyers can no longer choose it. Vouchers that were issued for it stay valid."),
    states=PickupPoint.disable.sources,
    form=ReasonForm,
    danger=True,
)
def disable_pickup_point(ctx: Context, point: PickupPoint, *, reason: str) -> None:
    point.disable(ctx)
