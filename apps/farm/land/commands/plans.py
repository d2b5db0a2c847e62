from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm
from apps.farm.land.models import Crop, LandPlan
from apps.farm.rights.commands import plans as shared

EDIT = "land.change_landplan"

publish_plan = command("LAND_PLAN_PUBLISH", perm=EDIT, target=LandPlan, **shared.PUBLISH)(shared.publish_plan)
withdraw_plan = command("LAND_PLAN_WITHDRAW", perm=EDIT, target=LandPlan, **shared.WITHDRAW)(shared.withdraw_plan)
change_capacity = command("LAND_PLAN_CAPACITY", perm=EDIT, target=LandPlan, **shared.CHANGE_CAPACITY)(
    shared.change_capacity
)
set_plan_cover = command("LAND_PLAN_PICTURE", perm=EDIT, target=LandPlan, **shared.SET_COVER)(shared.set_plan_cover)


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
    perm=EDIT,
    form=CropsForm,
    hint=_("A buyer picks one. Only crops that are measured like the plan's deliveries are listed."),
)
def offer_crops(ctx: Context, plan: LandPlan, *, crop_ids: Sequence[int]) -> None:
    if not crop_ids or not set(crop_ids) <= {crop.pk for crop in _fitting_crops(plan)}:
        raise errors.invalid(_("Choose enabled crops that are measured like the plan's deliveries."))
    plan.crops.set(crop_ids)
    plan.store(ctx)
