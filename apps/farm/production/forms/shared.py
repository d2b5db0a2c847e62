from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import ServiceScope, User
from apps.core.commands.forms import CommandForm, date_input, plausible_year
from apps.farm.adoption.models import Animal


class FarmForm(CommandForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, rows in self.open_choices().items():
            if name in self.fields:
                self.fields[name].queryset = rows  # type: ignore[attr-defined]

    def open_choices(self) -> dict[str, QuerySet]:
        """Choices that the actor's scope does not narrow, such as crops and colleagues."""
        return {}


def day_field(label: Any, **options: Any) -> forms.DateField:
    widget = date_input()
    return forms.DateField(label=label, widget=widget, validators=[plausible_year], **options)


def animal_field() -> forms.ModelChoiceField:
    hint = _("Only if it concerns one animal.")
    return forms.ModelChoiceField(Animal.objects.none(), label=_("Animal"), required=False, help_text=hint)


def workers(*duty_codes: str) -> QuerySet[User]:
    duties = ServiceScope.objects.filter(duty_code__in=duty_codes, status=ServiceScope.Status.ENABLED)
    return User.objects.filter(is_active=True, pk__in=duties.values("service"))
