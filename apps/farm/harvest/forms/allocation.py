from functools import cached_property
from typing import Any

from django import forms
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.commands.forms import ReasonForm, remark_field, units_field
from apps.core.types.quantities import Unit, convert, convertible, show_quantity
from apps.farm.harvest import queries, surplus
from apps.farm.harvest.allocating import Round, plan_round, surplus_of
from apps.farm.harvest.forms.measured import MeasuredForm, Quantity
from apps.farm.harvest.models import OutputBatch
from apps.farm.rights.models import Right

ROWS_PREVIEWED = 100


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
        """Each right with what it is owed, gets, and is then still owed, all in the batch's unit."""
        shares = self.round.shares[:ROWS_PREVIEWED]
        prefetch_related_objects([share.right for share in shares], "user")
        measure, unit = self.target.measure, self.target.unit_code
        return [
            (
                right,
                measure(convert(right.allocatable_qty, right.promised_unit, unit)),
                measure(quantity),
                measure(convert(right.allocatable_qty - credit, right.promised_unit, unit)),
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
        spare = self.target.measure(surplus_of(self.target))
        self.fields["units"].help_text = gettext("No buyer is owed %(spare)s of this batch.") % {"spare": spare}


class CancellationForm(ReasonForm):
    intact = forms.BooleanField(label=_("The goods can be allocated again"), required=False, initial=True)


class WithdrawalForm(CancellationForm):
    field_order = ("units",)

    units = units_field(_("Units to take off sale"))

    def prepare(self) -> None:
        self.initial["units"] = surplus.unsold_units(self.target) or None


def source_field(unit: str = "") -> forms.ModelChoiceField:
    """An output batch with something to give. With `unit`, only those that convert to it, and shown in it."""
    units = [other for other in Unit.values if not unit or convertible(other, unit)]
    owed = queries.allocatable_output(clock.now()).exclude(output_type=OutputBatch.Type.BY_PRODUCT)
    field: Any = forms.ModelChoiceField(owed.filter(unit_code__in=units), label=_("From output batch"))

    def label(batch: OutputBatch) -> str:
        shown_in = unit or batch.unit_code
        available = show_quantity(convert(batch.available_qty, batch.unit_code, shown_in, down=True), shown_in)
        return f"{batch.goods} · {available} · {batch.output_no}"

    field.label_from_instance = label
    return field


class MakeUpForm(MeasuredForm):
    quantity = Quantity(_("Quantity to make up"))
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        right = self.target.right
        self.name_unit(right.promised_unit)
        self.fields = {"batch": source_field(right.promised_unit), **self.fields}
        self.initial["quantity"] = right.allocatable_qty


class ReshipForm(ReasonForm):
    def prepare(self) -> None:
        self.fields = {"batch": source_field(self.target.fulfillment.unit_code), **self.fields}
