from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.farm.rights.capacity import orders_possible
from apps.farm.rights.forms import CapacityForm
from apps.farm.rights.models import Plan
from apps.farm.rights.prices import question_plan
from apps.places.pictures import PictureForm, set_picture

# The farm's lock keeps two of its plans from counting on the same assets.
WITH_FARM = ("farm",)


def _require_assets(ctx: Context, plan: Plan) -> None:
    most = plan.sold_qty + orders_possible(plan, ctx.now)
    if plan.sale_capacity > most:
        message = _(
            "Beside the farm's other plans, the assets in service can take %(most)s orders of this one, "
            "not %(asked)s. Lower the sale capacity, or add assets."
        )
        raise BusinessError("CAPACITY_NOT_COVERED", message % {"most": most, "asked": plan.sale_capacity})


PUBLISH: dict[str, Any] = {
    "usual": True,
    "label": _("Open for orders"),
    "hint": _("The farm must have enough free assets for the whole sale capacity."),
    "states": Plan.publish.sources,
    "parents": WITH_FARM,
}


def publish_plan(ctx: Context, plan: Plan) -> None:
    plan.farm.require_enabled()
    plan.require_complete()
    _require_assets(ctx, plan)
    question_plan(ctx, plan)
    plan.publish(ctx)


WITHDRAW: dict[str, Any] = {
    "label": _("Close for orders"),
    "hint": _("Orders that are already placed go on."),
    "states": Plan.withdraw.sources,
    "danger": True,
}


def withdraw_plan(ctx: Context, plan: Plan) -> None:
    plan.withdraw(ctx)


CHANGE_CAPACITY: dict[str, Any] = {"label": _("Change the sale capacity"), "form": CapacityForm, "parents": WITH_FARM}


def change_capacity(ctx: Context, plan: Plan, *, sale_capacity: int) -> None:
    if sale_capacity < plan.sold_qty:
        raise BusinessError("CAPACITY_BELOW_SOLD", _("%(count)s orders hold a place now.") % {"count": plan.sold_qty})
    raised, plan.sale_capacity = sale_capacity > plan.sale_capacity, sale_capacity
    if raised and plan.status == Plan.Status.ON_SALE:
        _require_assets(ctx, plan)
    plan.store(ctx)


SET_COVER: dict[str, Any] = {"label": _("Upload the cover"), "form": PictureForm}


def set_plan_cover(ctx: Context, plan: Plan, *, picture: Upload) -> None:
    set_picture(ctx, plan, "cover_image", picture)
