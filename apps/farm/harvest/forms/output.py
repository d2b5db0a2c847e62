from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.forms import EvidenceInput
from apps.core.commands.forms import ReasonForm, like, remark_field
from apps.core.types.quantities import NOTHING
from apps.farm.harvest import queries
from apps.farm.harvest.forms.measured import MeasuredForm, Quantity
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.forms.shared import FarmForm
from apps.farm.production.models import Task
from apps.farm.production.queries import animals_of
from apps.places.models import PlaceStatus, Warehouse, WarehouseLocation

MAX_SHELF_DAYS = 3650


def _nearby(label: Any, **options: Any) -> forms.ModelChoiceField:
    """`open_choices` fills it."""
    return forms.ModelChoiceField(Warehouse.objects.none(), label=label, required=False, **options)


class HarvestForm(FarmForm):
    quantity = Quantity(_("Quantity harvested"))
    unit_code = like(OutputBatch, "unit_code", required=False)
    shelf_days = forms.IntegerField(label=_("Keeps for (days)"), min_value=1, max_value=MAX_SHELF_DAYS)
    produced_at = like(OutputBatch, "produced_at", required=False, help_text=_("Leave it empty for now."))
    output_type = like(OutputBatch, "output_type", required=False)
    product_name = like(OutputBatch, "product_name", required=False)
    spec = like(OutputBatch, "spec")
    warehouse = _nearby(_("Taken to warehouse"))
    animal = _nearby(_("From one animal"), help_text=_("Only its adopter will get this output."))
    task = _nearby(_("Completes the task"))
    task_version = forms.IntegerField(required=False, widget=forms.HiddenInput, label=_("The task's version"))
    remark = remark_field()
    evidence = EvidenceInput()

    def open_choices(self) -> dict[str, QuerySet]:
        # Any of its tasks is accepted, so that the command can say why one is no longer the sender's.
        tasks = self.target.tasks.filter(task_type="harvest")
        return {
            "warehouse": queries.warehouses_of(self.target),
            "animal": animals_of(self.target),
            "task": tasks if self.is_bound else tasks.filter(status=Task.Status.PENDING),
        }

    def prepare(self) -> None:
        source, choices = self.target, self.open_choices()
        for name, rows in choices.items():
            if not (self.is_bound or rows.exists()):
                del self.fields[name]
        self.initial.update(
            unit_code=source.unit_code,
            product_name=source.product_name,
            output_type=queries.usual_type(source),
            warehouse=choices["warehouse"].first(),
        )


class InspectionForm(MeasuredForm):
    qualified_qty = Quantity(_("Quantity that passed"), NOTHING)
    rejected_qty = Quantity(_("Quantity that failed"), NOTHING, initial=0)
    warehouse = forms.ModelChoiceField(
        Warehouse.objects.filter(status=PlaceStatus.ENABLED), label=_("Stored in warehouse"), required=False
    )
    location = forms.ModelChoiceField(
        WarehouseLocation.objects.filter(status=PlaceStatus.ENABLED), label=_("Warehouse location"), required=False
    )
    remark = remark_field()
    evidence = EvidenceInput()

    def prepare(self) -> None:
        batch = self.target
        self.name_unit(batch.unit_code)
        self.initial.update(
            qualified_qty=batch.pending_inspection_qty, warehouse=batch.warehouse, location=batch.warehouse_location
        )


class LossForm(MeasuredForm):
    quantity = Quantity(_("Quantity lost"))
    inspected = forms.BooleanField(label=_("It had passed inspection"), required=False)
    reason = remark_field(_("Reason"), required=True)
    evidence = EvidenceInput()

    def prepare(self) -> None:
        self.name_unit(self.target.unit_code)
        self.initial["inspected"] = bool(self.target.available_qty)


class CorrectionForm(MeasuredForm):
    quantity = Quantity(_("Quantity really harvested"), NOTHING)
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        self.name_unit(self.target.unit_code)


class ClosingForm(ReasonForm):
    with_allocations = forms.BooleanField(label=_("Also cancel the deliveries that have not left"), required=False)

    def prepare(self) -> None:
        if not self.target.allocated_qty:
            del self.fields["with_allocations"]
