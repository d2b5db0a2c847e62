from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import id_field
from apps.core.switches.models import Switch
from apps.farm.land.models import LandOrder, LandPlan
from apps.farm.rights import ordering
from apps.farm.rights.forms import OrderPlanForm


class RentLandForm(OrderPlanForm):
    crop_id = id_field(_("crop"))


@command(
    "LAND_ORDER_CREATE",
    label=_("Rent land"),
    perm=BUYER,
    form=RentLandForm,
    hint=_("Pay its group order like any other. Staff then allocate the plot."),
    switch=Switch.Code.FARM,
)
def rent_land(
    ctx: Context, *, plan_id: int, crop_id: int, plan_version: int | None = None, pay_now: bool = False
) -> LandOrder:
    plan = ordering.lock_plan_on_sale(ctx, LandPlan, plan_id, plan_version, pay_now=pay_now)
    crop = next((crop for crop in plan.offered_crops() if crop.pk == crop_id), None)
    if crop is None:
        raise errors.invalid(_("This plan does not offer that crop."))
    return ordering.place_order(
        ctx, plan, pay_now=pay_now, product_name=str(crop), cycle_days=crop.cycle_days, crop=crop
    )
