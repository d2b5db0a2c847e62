from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import CommandForm
from apps.payments.models import Method

ONLINE_METHODS = [choice for choice in Method.choices if choice[0] not in (Method.BALANCE, Method.FREE)]


class PayForm(CommandForm):
    method = forms.ChoiceField(
        label=_("Payment method"), choices=[(Method.BALANCE.value, Method.BALANCE.label), *ONLINE_METHODS]
    )
