from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.core import errors
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, id_field, like, remark_field
from apps.core.errors import BusinessError
from apps.core.switches.models import Switch
from apps.core.types.quantities import AreaUnit, convert, require_quantity, show_quantity
from apps.farm.land.models import Crop, LandOrder, LandPlan
from apps.farm.rights import capacity, ordering, rules
from apps.farm.rights.forms import OrderPlanForm
from apps.places.commands import DISABLE, ENABLE
from apps.places.models import Plot
from apps.places.pictures import PictureForm, set_picture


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


class CropsForm(CommandForm):
    crop_ids = forms.TypedMultipleChoiceField(
        label=capfirst(_("crops")), coerce=int, widget=forms.CheckboxSelectMultiple
    )

    def prepare(self) -> None:
        field: Any = self.fields["crop_ids"]
        field.choices = [(crop.pk, str(crop)) for crop in _fitting_crops(self.target)]
        self.initial["crop_ids"] = [crop.pk for crop in self.target.crops.all()]


def _fitting_crops(plan: LandPlan) -> list[Crop]:
    return [crop for crop in Crop.objects.order_by("name", "variety") if plan.can_offer(crop)]


@command(
    "LAND_PLAN_CROPS",
    label=_("Choose the crops"),
    perm="land.change_landplan",
    form=CropsForm,
    hint=_("A buyer picks one. Only crops that are measured like the plan's deliveries are listed."),
)
def offer_crops(ctx: Context, plan: LandPlan, *, crop_ids: Sequence[int]) -> None:
    if not crop_ids or not set(crop_ids) <= {crop.pk for crop in _fitting_crops(plan)}:
        raise errors.invalid(_("Choose enabled crops that are measured like the plan's deliveries."))
    plan.crops.set(crop_ids)
    plan.store(ctx)


class AreaForm(CommandForm):
    prefill = True

    area = like(Plot, "area")
    rentable_area = like(Plot, "rentable_area")
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        for name in ("area", "rentable_area"):
            self.fields[name].label = f"{self.fields[name].label} ({self.target.get_area_unit_display()})"


@command("PLOT_RESIZE", label=_("Change the area"), perm="places.change_plot", form=AreaForm)
def resize_plot(ctx: Context, plot: Plot, *, area: Decimal, rentable_area: Decimal, reason: str) -> None:
    plot.area = require_quantity(area, plot.area_unit)
    plot.rentable_area = require_quantity(rentable_area, plot.area_unit, allow_zero=True)
    if rentable_area > area:
        raise errors.invalid(_("The rentable area cannot exceed the total area."))
    if (let := rules.peak(map(capacity.use_of, capacity.live_on(plot, ctx.now)))) > plot.capacity:
        shown = show_quantity(convert(let, AreaUnit.SQUARE_METRE, plot.area_unit), plot.area_unit)
        raise BusinessError("ASSET_IN_USE", _("Up to %(area)s of this plot are let or reserved.") % {"area": shown})
    plot.store(ctx)


@command("CROP_PICTURE", label=_("Upload the picture"), perm="land.change_crop", form=PictureForm)
def set_crop_picture(ctx: Context, crop: Crop, *, picture: Upload) -> None:
    set_picture(ctx, crop, "image", picture)


@command("CROP_ENABLE", label=_("Enable"), perm="land.change_crop", **ENABLE)
def enable_crop(ctx: Context, crop: Crop) -> None:
    crop.enable(ctx)


@command(
    "CROP_DISABLE",
    label=_("Disable"),
    perm="land.change_crop",
    hint=_("Orders that are already placed go on."),
    **DISABLE,
)
def disable_crop(ctx: Context, crop: Crop, *, reason: str) -> None:
    crop.disable(ctx)
