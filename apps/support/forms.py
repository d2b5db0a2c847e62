from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import CommandForm, like, remark_field
from apps.orders.models import Order
from apps.support.models import BuyerNote, GoodwillCredit


class NoteForm(CommandForm):
    text = like(BuyerNote, "text")


class GoodwillForm(CommandForm):
    amount = like(GoodwillCredit, "amount")
    order = forms.ModelChoiceField(Order.objects.all(), label=_("For which order"), required=False)
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        orders: Any = self.fields["order"]
        orders.queryset = self.target.orders.all()
