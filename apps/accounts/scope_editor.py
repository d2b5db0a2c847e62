"""The screen that saves a person's whole set of scopes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.db import models
from django.db.models import Max
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import AdminScope, User
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.scopes.domains import Domain
from apps.core.scopes.grants import ALL, SCOPE_ROOTS

WINDOW = ("valid_from", "valid_to")


@dataclass(frozen=True)
class WantedScope:
    domain: str
    # Without one it covers the whole platform.
    root: models.Model | None = None
    valid_from: datetime | None = None
    valid_to: datetime | None = None


def set_version(user: User) -> int:
    """Revoked rows count too, so it never goes back. It is 0 before the first grant."""
    return user.scopes.aggregate(last=Max("scope_set_version"))["last"] or 0


class ScopeSetForm(CommandForm):
    page = "accounts/scope_editor.html"

    seen_set_version = forms.IntegerField(min_value=0, widget=forms.HiddenInput)
    domains = forms.MultipleChoiceField(
        label=_("Business domain"), choices=Domain.choices, required=False, widget=forms.CheckboxSelectMultiple
    )
    whole_platform = forms.BooleanField(label=_("Whole platform"), required=False)
    valid_from = like(AdminScope, "valid_from", required=False, help_text=_("Leave empty to start now."))
    valid_to = like(AdminScope, "valid_to")
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        # Read before the rows: a grant in between then makes the page stale, instead of being dropped by it.
        self.initial["seen_set_version"] = set_version(self.target)
        self.held = list(self.target.scopes.filter(status=AdminScope.Status.ENABLED).order_by("domain_code", "pk"))
        for scope in self.held:
            self.fields[f"keep_{scope.pk}"] = forms.BooleanField(required=False, initial=True)
            for name in WINDOW:
                self.fields[f"{name}_{scope.pk}"] = like(AdminScope, name, required=False, initial=getattr(scope, name))
        self.root_names = [name for name in SCOPE_ROOTS if name != ALL]
        for name in self.root_names:
            rows, label = SCOPE_ROOTS[name]._default_manager.all(), capfirst(SCOPE_ROOTS[name]._meta.verbose_name)
            self.fields[name] = forms.ModelChoiceField(rows, label=label, required=False)

    def layout(self) -> dict[str, Any]:
        return {
            "held": [(scope, [self[f"{name}_{scope.pk}"] for name in ("keep", *WINDOW)]) for scope in self.held],
            "new": [self[name] for name in ("domains", "whole_platform", *WINDOW)],
            "objects": [self[name] for name in self.root_names],
            "last": [self["seen_set_version"], self["reason"]],
        }

    def clean(self) -> None:
        if bool(self.cleaned_data.get("domains")) != bool(self._new_roots()):
            raise forms.ValidationError(_("A new scope needs a business domain, and the whole platform or an object."))

    def inputs(self) -> dict[str, Any]:
        typed = self.cleaned_data
        scopes = [
            WantedScope(scope.domain_code, scope.root, *(self._moment(scope, name) for name in WINDOW))
            for scope in self.held
            if typed[f"keep_{scope.pk}"]
        ]
        for domain in typed["domains"]:
            scopes += [WantedScope(domain, root, typed["valid_from"], typed["valid_to"]) for root in self._new_roots()]
        return {"scopes": scopes, "seen_set_version": typed["seen_set_version"], "reason": typed["reason"]}

    def _new_roots(self) -> list[Any]:
        chosen = [root for name in self.root_names if (root := self.cleaned_data.get(name))]
        return [None, *chosen] if self.cleaned_data.get("whole_platform") else chosen

    def _moment(self, scope: AdminScope, name: str) -> datetime | None:
        """The input has no seconds, and losing them is not an edit."""
        stored, typed = getattr(scope, name), self.cleaned_data[f"{name}_{scope.pk}"]
        return stored if stored and stored.replace(second=0, microsecond=0) == typed else typed
