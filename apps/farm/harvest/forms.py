from decimal import Decimal
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.forms import EvidenceInput
from apps.core import clock
from apps.core.commands.forms import CommandForm, ReasonForm, like, remark_field, units_field
from apps.core.types.quantities import NOTHING, THOUSANDTH, Unit, convertible, show_quantity, unit_label
from apps.farm.harvest import queries, surplus
from apps.farm.harvest.allocating import Round, plan_round
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.models import Task
from apps.farm.rights.models import Right
from apps.places.models import PlaceStatus, Warehouse, WarehouseLocation

MAX_SHELF_DAYS = 3650
ROWS_PREVIEWED = 100


class Quantity(forms.DecimalField):
    def __init__(self, label: Any, least: Decimal = THOUSANDTH, **options: Any) -> None:
        super().__init__(label=label, min_value=least, max_digits=14, decimal_places=3, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value.normalize():f}" if isinstance(value, Decimal) else value


class MeasuredForm(CommandForm):
    def name_unit(self, unit: str) -> None:
        for field in self.fields.values():
            if isinstance(field, Quantity):
                field.label = gettext("%(label)s (%(unit)s)") % {"label": field.label, "unit": unit_label(unit)}


class Nearby(forms.ModelChoiceField):
    """Chosen among the few rows that belong to the target, whatever the actor's own scope is."""

    def __init__(self, label: Any, **options: Any) -> None:
        super().__init__(Warehouse.objects.none(), label=label, required=False, **options)


class HarvestForm(CommandForm):
    quantity = Quantity(_("Quantity harvested"))
    unit_code = like(OutputBatch, "unit_code", required=False)
    shelf_days = forms.IntegerField(label=_("Keeps for (days)"), min_value=1, max_value=MAX_SHELF_DAYS)
    produced_at = like(OutputBatch, "produced_at", required=False, help_text=_("Leave it empty for now."))
    output_type = like(OutputBatch, "output_type", required=False)
    product_name = like(OutputBatch, "product_name", required=False)
    spec = like(OutputBatch, "spec")
    warehouse = Nearby(_("Taken to warehouse"))
    animal = Nearby(_("From one animal"), help_text=_("Only its adopter will get this output."))
    task = Nearby(_("Completes the task"))
    task_version = forms.IntegerField(required=False, widget=forms.HiddenInput, label=_("The task's version"))
    remark = remark_field()
    evidence = EvidenceInput()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        source = self.target
        # Any of its tasks is accepted, so that the command can say why one is no longer the sender's.
        tasks = source.tasks.filter(task_type="harvest")
        choices = {
            "warehouse": queries.warehouses_of(source),
            "animal": queries.animals_of(source),
            "task": tasks if self.is_bound else tasks.filter(status=Task.Status.PENDING),
        }
        for name, rows in choices.items():
            self.fields[name].queryset = rows  # type: ignore[attr-defined]
            if not (self.is_bound or rows):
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


class RoundForm(MeasuredForm):
    page = "harvest/round.html"

    quantity = Quantity(
        _("Share out at most"), required=False, help_text=_("Leave it empty for all that is available.")
    )
    cap = Quantity(
        _("Most for one order"), required=False, help_text=_("For output that is delivered in several rounds.")
    )
    basis = forms.CharField(max_length=64, widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.name_unit(self.target.unit_code)

    def is_valid(self) -> bool:
        return super().is_valid() and "preview" not in self.data

    @cached_property
    def round(self) -> Round:
        batch, chosen = self.target, getattr(self, "cleaned_data", {})
        quantity = min(chosen.get("quantity") or batch.available_qty, batch.available_qty)
        return plan_round(batch, queries.rights_to_serve(batch), quantity, chosen.get("cap"))

    @cached_property
    def previewed(self) -> list[tuple[Right, str, str, str]]:
        """Each right with what it is owed, gets, and is then still owed."""
        shares = self.round.shares[:ROWS_PREVIEWED]
        prefetch_related_objects([share.right for share in shares], "user")
        return [
            (
                right,
                show_quantity(right.allocatable_qty, right.promised_unit),
                self.target.measure(quantity),
                show_quantity(right.allocatable_qty - credit, right.promised_unit),
            )
            for right, quantity, credit in shares
        ]

    def needed(self) -> str:
        return self.target.measure(self.round.needed)

    def shared(self) -> str:
        return self.target.measure(self.round.total)

    def left_over(self) -> str:
        return self.target.measure(self.target.available_qty - self.round.total)


class SurplusForm(MeasuredForm):
    sku = forms.ModelChoiceField(surplus.shop_skus(), label=_("The platform's SKU"))
    units = units_field(_("Units to put on sale"))
    unit_qty = Quantity(_("Each unit holds"))

    def prepare(self) -> None:
        self.name_unit(self.target.unit_code)
        spare = self.target.measure(surplus.surplus_of(self.target))
        self.fields["units"].help_text = gettext("No buyer is owed %(spare)s of this batch.") % {"spare": spare}


class CancellationForm(ReasonForm):
    intact = forms.BooleanField(label=_("The goods can be allocated again"), required=False, initial=True)


class WithdrawalForm(CancellationForm):
    field_order = ("units",)

    units = units_field(_("Units to take off sale"))

    def prepare(self) -> None:
        self.initial["units"] = surplus.unsold_units(self.target) or None


class SourceChoice(forms.ModelChoiceField):
    """An output batch with something to give, in a unit that suits `unit`."""

    def __init__(self) -> None:
        super().__init__(OutputBatch.objects.none(), label=_("From output batch"))

    def offer(self, unit: str) -> None:
        units = [other for other in Unit.values if convertible(other, unit)]
        owed = queries.allocatable_output(clock.now()).exclude(output_type=OutputBatch.Type.BY_PRODUCT)
        self.queryset = owed.filter(unit_code__in=units)

    def label_from_instance(self, batch: Any) -> str:
        return f"{batch} · {batch.measure(batch.available_qty)}"


class MakeUpForm(MeasuredForm):
    batch = SourceChoice()
    quantity = Quantity(_("Quantity to make up"))
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        right = self.target.right
        self.name_unit(right.promised_unit)
        self.fields["batch"].offer(right.promised_unit)  # type: ignore[attr-defined]
        self.initial["quantity"] = right.allocatable_qty


class ReshipForm(CommandForm):
    batch = SourceChoice()
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        self.fields["batch"].offer(self.target.fulfillment.unit_code)  # type: ignore[attr-defined]
