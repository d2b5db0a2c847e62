from django import forms
from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models.pickups import Pickup
from apps.core.commands.forms import CommandForm, ReasonForm, like, remark_field, units_field


class VoucherForm(CommandForm):
    voucher_code = forms.CharField(
        label=_("Voucher code"), max_length=64, widget=forms.TextInput({"autocomplete": "off"})
    )


class VerifyForm(VoucherForm):
    quantity = units_field(_("Units handed over now"))
    remark = remark_field()

    def prepare(self) -> None:
        self.initial["quantity"] = self.target.remaining_qty


class ExtendForm(ReasonForm):
    field_order = ("expires_at",)

    expires_at = like(Pickup, "expires_at", label=_("New deadline"), help_text=_("Beijing time, within 30 days."))
