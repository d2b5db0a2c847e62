from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.dictionary.groups import TermInput
from apps.core.types.quantities import show_quantity, unit_label
from apps.farm.adoption.models import Breed, BreedingBatch, Enclosure
from apps.farm.land.models import Crop
from apps.farm.production.forms.shared import FarmForm, workers
from apps.farm.production.models import LivestockDetail, PlantDetail, ProductionBatch
from apps.farm.production.terms import PLANT_STAGES, FarmDuty
from apps.farm.rights.units import label_with_unit
from apps.places.models import PlaceStatus, Plot


class PlanForm(FarmForm):
    name = like(ProductionBatch, "name")
    plan_start_at = like(ProductionBatch, "plan_start_at")
    plan_end_at = like(ProductionBatch, "plan_end_at")
    expected_output_qty = like(
        ProductionBatch, "expected_output_qty", help_text=_("In the unit of its crop or breed, such as kg.")
    )
    manager = like(ProductionBatch, "manager", required=False)

    def prepare(self) -> None:
        """The units of the quantities follow from these choices, so each choice names its own."""
        labels = {
            "plot": lambda plot: f"{plot} · {show_quantity(plot.area, plot.area_unit)}",
            "crop": lambda crop: f"{crop} · {unit_label(crop.unit_code)}",
            "breed": lambda breed: f"{breed} · {unit_label(breed.unit_code)}",
            "breeding_batch": lambda batch: f"{batch} · {unit_label(batch.breed.unit_code)}",
        }
        for name in labels.keys() & self.fields.keys():
            self.fields[name].label_from_instance = labels[name]  # type: ignore[attr-defined]

    def open_choices(self) -> dict[str, QuerySet]:
        return {
            "manager": User.objects.filter(is_active=True, kind=User.Kind.PLATFORM) | workers(*FarmDuty.values),
            "crop": Crop.objects.filter(status=PlaceStatus.ENABLED),
            "breed": Breed.objects.filter(status=PlaceStatus.ENABLED),
        }


class ReplanForm(PlanForm):
    prefill = True

    def prepare(self) -> None:
        label_with_unit(self.fields["expected_output_qty"], self.target.unit_code)
        self.fields["expected_output_qty"].help_text = ""


class PlantingForm(PlanForm):
    field_order = ("plot", "crop")

    plot = like(PlantDetail, "plot", queryset=Plot.objects.filter(status=PlaceStatus.ENABLED))
    crop = like(PlantDetail, "crop")
    area = like(PlantDetail, "area", required=False, help_text=_("In the plot's unit. Leave it empty for all of it."))
    method = like(PlantDetail, "method")


class RearingForm(PlanForm):
    field_order = ("breeding_batch", "enclosure", "breed")

    breeding_batch = like(
        LivestockDetail,
        "breeding_batch",
        queryset=BreedingBatch.objects.filter(status=BreedingBatch.Status.OPEN).select_related("breed"),
        required=False,
        help_text=_("For single animals leave it empty, and choose their enclosure and breed."),
    )
    enclosure = like(
        LivestockDetail, "enclosure", queryset=Enclosure.objects.filter(status=PlaceStatus.ENABLED), required=False
    )
    breed = like(LivestockDetail, "breed", required=False)


class StageForm(CommandForm):
    stage = TermInput(PLANT_STAGES, label=_("Growth stage"))
    remark = remark_field()

    def prepare(self) -> None:
        self.fields["stage"] = TermInput(self.target.stages, label=_("Growth stage"), initial=self.target.current_stage)


class HeadcountForm(CommandForm):
    current_qty: forms.Field = like(LivestockDetail, "current_qty")
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        self.initial["current_qty"] = getattr(self.target.detail, "current_qty", None)
