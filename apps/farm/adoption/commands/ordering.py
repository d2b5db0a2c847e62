from django.utils.translation import gettext_lazy as _

from apps.core.commands import BUYER, Context, command
from apps.core.switches.models import Switch
from apps.farm.adoption.models import (
    AdoptionOrder,
    AdoptionPlan,
)
from apps.farm.rights import ordering
from apps.farm.rights.forms import OrderPlanForm


@command(
    "ADOPTION_ORDER_CREATE",
    label=_("Adopt"),
    perm=BUYER,
    form=OrderPlanForm,
    hint=_("Pay its group order like any other. Staff then allocate the animal or the shares."),
    switch=Switch.Code.FARM,
)
def adopt(ctx: Context, *, plan_id: int, plan_version: int | None = None, pay_now: bool = False) -> AdoptionOrder:
    plan = ordering.lock_plan_on_sale(ctx, AdoptionPlan, plan_id, plan_version, pay_now=pay_now)
    breed = plan.breed
    own = {"breed": breed, "allocation_mode": plan.allocation_mode}
    return ordering.place_order(
        ctx, plan, pay_now=pay_now, product_name=breed.output_name, cycle_days=breed.cycle_days, **own
    )
