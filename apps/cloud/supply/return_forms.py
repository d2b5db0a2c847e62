"""The inputs of returns and acquisitions."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import UploadInput
from apps.catalog.models import Sku
from apps.cloud.supply.models import Acquisition, Supply, SupplyReturn
from apps.cloud.supply.platform_skus import platform_skus
from apps.cloud.supply.queries import free_qty
from apps.core.commands.forms import CommandForm, like, remark_field, units_field

Kind = SupplyReturn.Kind


def proof(label: Any) -> UploadInput:
    return UploadInput(label=label, allow_pdf=True, required=False)


def returnable(supply: Supply) -> dict[str, int]:
    return {Kind.REFUSED: supply.rejected_held_qty, Kind.ACCEPTED: free_qty(supply)}


class ReturnForm(CommandForm):
    kind = forms.ChoiceField(label=_("What goes back"), choices=Kind.choices)
    quantity = units_field(_("Quantity"))
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        """Refused units are of no use here, so they come first. Good ones could still be sold: a person counts them."""
        supply = self.target
        if held := {kind: units for kind, units in returnable(supply).items() if units}:
            field: Any = self.fields["kind"]
            field.choices = [(str(kind), f"{Kind(kind).label} ({n} {supply.unit_code})") for kind, n in held.items()]
            self.initial["quantity"] = held.get(Kind.REFUSED)


class DiscardForm(CommandForm):
    quantity = units_field(_("Quantity"))
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        self.initial["quantity"] = self.target.rejected_held_qty


class SendForm(CommandForm):
    handover_method = forms.ChoiceField(label=_("Handover method"), choices=SupplyReturn.Handover.choices)
    carrier = like(SupplyReturn, "carrier")
    tracking_no = like(SupplyReturn, "tracking_no")
    file = proof(_("Proof of dispatch"))
    remark = remark_field()


class SignForm(CommandForm):
    file = proof(_("Signed slip or photo"))
    remark = remark_field()


class DisputeForm(CommandForm):
    received_qty = units_field(_("Units that arrived in good order"), 0)
    reason = remark_field(_("What is missing or damaged"), required=True)
    file = proof(_("Signed slip or photo"))


class PriceForm(CommandForm):
    unit_price = like(Acquisition, "unit_price", help_text=_("At most the supply price."))
    reason = remark_field(_("Reason"), required=True)
    file = proof(_("Proof of the merchant's consent"))


class AcquireForm(PriceForm):
    field_order = ("quantity", "unit_price", "target_sku")

    quantity = units_field(_("Quantity"))
    target_sku = forms.ModelChoiceField(
        Sku.objects.none(),
        label=_("Receiving platform SKU"),
        required=False,
        help_text=_("Leave empty to create one, which stays off sale until staff list it."),
    )

    def prepare(self) -> None:
        field: Any = self.fields["target_sku"]
        field.queryset = platform_skus(self.target.unit_code)
        self.initial.update(quantity=free_qty(self.target), unit_price=self.target.supply_price)


class LossForm(PriceForm):
    unit_price = like(
        Acquisition, "unit_price", min_value=0, help_text=_("At most the supply price; 0 if the supplier bears it.")
    )

    def prepare(self) -> None:
        supply = self.target.supply
        self.initial["unit_price"] = supply.supply_price if supply.source_type == Supply.SourceType.MERCHANT else 0
