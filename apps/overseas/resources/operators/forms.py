from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.forms import AccountForm
from apps.accounts.models import User
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.scopes.duties import DUTIES
from apps.overseas.resources.operators.queries import OPERATOR_DUTIES, duties_at, may_reset


def _duty_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Duty"),
        choices=[(code, DUTIES[code].label) for code in OPERATOR_DUTIES],
        help_text=_("A shift lead may also override the rules of A0."),
    )


class NewOperatorForm(AccountForm):
    name = like(User, "name", required=True)
    phone = None
    duty_code = _duty_field()


class AssignForm(CommandForm):
    """The username is typed, since a list would show every service account of the platform."""

    username = AccountForm.base_fields["username"]
    duty_code = _duty_field()


class OperatorForm(ReasonForm):
    field_order = ("operator_id",)

    operator_id = forms.TypedChoiceField(label=_("Warehouse operator"), coerce=int)

    def prepare(self) -> None:
        people = User.objects.filter(pk__in=duties_at(self.target).values("service")).order_by("username")
        choice: Any = self.fields["operator_id"]
        choice.choices = [("", "---------"), *((person.pk, str(person)) for person in people if self.offers(person))]

    def offers(self, person: User) -> bool:
        return True


class LinkForm(OperatorForm):
    def offers(self, person: User) -> bool:
        return may_reset(self.actor, person)
