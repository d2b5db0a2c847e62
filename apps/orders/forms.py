"""The inputs of after-sale commands. Those of staff have a field for each line."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import CommandForm, like, remark_field, units_field
from apps.core.display import money
from apps.orders.models import AfterSale
from apps.orders.policies import refunds_of
from apps.orders.refunding import usually_resalable

LINE = "line_"


def typed_units(typed: Mapping[str, Any]) -> dict[int, int]:
    """By line id."""
    return {int(name.removeprefix(LINE)): units for name, units in typed.items() if name.startswith(LINE)}


class PerLineForm(CommandForm):
    def add_line(self, line_id: int, label: str, most: int, initial: int, help_text: Any) -> None:
        self.fields[f"{LINE}{line_id}"] = units_field(label, 0, max_value=most, initial=initial, help_text=help_text)

    def split_inputs(self) -> tuple[dict[str, Any], dict[int, int]]:
        """The other inputs, and the units by line id."""
        inputs = super().inputs()
        return {name: value for name, value in inputs.items() if not name.startswith(LINE)}, typed_units(inputs)

    def put_last(self, name: str) -> None:
        self.fields[name] = self.fields.pop(name)


class OpenAfterSaleForm(PerLineForm):
    kind = like(AfterSale, "kind")
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        for line in self.target.lines.order_by("pk"):
            if line.kept_qty:
                help_text = _("Units to refund, up to %(count)s.") % {"count": line.kept_qty}
                self.add_line(line.pk, str(line), line.kept_qty, 0, help_text)
        self.put_last("reason")

    def inputs(self) -> dict[str, Any]:
        inputs, units = self.split_inputs()
        return {**inputs, "lines": [{"line_id": pk, "quantity": count} for pk, count in units.items() if count]}


class SendBackForm(CommandForm):
    carrier = like(AfterSale, "carrier", required=True)
    tracking_no = like(AfterSale, "tracking_no", required=True)


class ResalableForm(PerLineForm):
    remark = remark_field()

    def prepare(self) -> None:
        help_text = _("Units that are in the warehouse and fit for sale. This does not change the refund.")
        for refund_line in self.target.lines.filter(line__sku__isnull=False).select_related("line").order_by("pk"):
            initial = usually_resalable(self.target, refund_line)
            label = _("Back in stock, of %(goods)s") % {"goods": refund_line}
            self.add_line(refund_line.line_id, label, refund_line.quantity, initial, help_text)
        self.put_last("remark")

    def inputs(self) -> dict[str, Any]:
        inputs, units = self.split_inputs()
        return {**inputs, "resalable": units}


def _offer_freight(form: CommandForm) -> None:
    freight = form.target.order.kept_freight_amount
    if freight and not form.target.freight_amount:
        label = _("Also refund the freight of %(amount)s") % {"amount": money(freight)}
        form.fields["with_freight"] = forms.BooleanField(label=label, required=False)


class ApproveRefundForm(ResalableForm):
    def prepare(self) -> None:
        if self.target is None:  # In bulk, each request takes its usual answers.
            return
        super().prepare()
        _offer_freight(self)
        self.put_last("remark")


class ApproveReturnForm(CommandForm):
    return_address = like(AfterSale, "return_address", required=True, widget=forms.Textarea({"rows": 2}))
    remark = remark_field()

    def prepare(self) -> None:
        if self.target is None:  # In bulk, each request takes its usual address.
            del self.fields["return_address"]
            return
        order = self.target.order
        self.initial["return_address"] = refunds_of(order).return_address(order)
        _offer_freight(self)
