from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.console.models import BuyerNote, GoodwillCredit
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.fulfillment.forms import CorrectAddressForm
from apps.orders.models import Order
from apps.places.regions import full_name


class NoteForm(CommandForm):
    text = like(BuyerNote, "text")


class GoodwillForm(CommandForm):
    amount = like(GoodwillCredit, "amount")
    order = forms.ModelChoiceField(Order.objects.all(), label=_("For which order"), required=False)
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        orders: Any = self.fields["order"]
        orders.queryset = self.target.orders.all()


class OrderAddressForm(CorrectAddressForm):
    def prepare(self) -> None:
        order = self.target
        self.initial.update(name=order.receiver_name, phone=order.receiver_phone, district_code=order.district_code)
        if order.district_code:
            self.initial["detail"] = order.receiver_address.removeprefix(full_name(order.district_code)).strip()
