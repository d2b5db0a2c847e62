"""The screen that saves a person's whole set of scopes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.db import models
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import Authority, refused_by
from apps.accounts.granting import GrantingForm, domains_field, domains_on_offer, start_field
from apps.accounts.models import AdminScope, User
from apps.core.commands.forms import like, remark_field

WINDOW = ("valid_from", "valid_to")
beyond_their_reach = refused_by(Authority.require_grantable)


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


class ScopeSetForm(GrantingForm):
    page = "accounts/scope_editor.html"

    seen_set_version = forms.IntegerField(min_value=0, widget=forms.HiddenInput)
    domains = domains_field()
    valid_from = start_field()
    valid_to = like(AdminScope, "valid_to")
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        # Read before the rows: a grant in between then makes the page stale, instead of being dropped by it.
        self.initial["seen_set_version"] = set_version(self.target)
        self.held = list(self.target.scopes.filter(status=AdminScope.Status.ENABLED).order_by("domain_code", "pk"))
        for scope in self.held:
            options: dict[str, Any] = {"required": False, "disabled": beyond_their_reach(self.actor, scope)}
            self.fields[f"keep_{scope.pk}"] = forms.BooleanField(initial=True, **options)
            for name in WINDOW:
                self.fields[f"{name}_{scope.pk}"] = like(AdminScope, name, initial=getattr(scope, name), **options)
        self.offer("domains", offer := domains_on_offer(self.authority))
        self.where = self.ask_where(offer, after="domains")

    def layout(self) -> dict[str, Any]:
        return {
            "held": [(scope, [self[f"{name}_{scope.pk}"] for name in ("keep", *WINDOW)]) for scope in self.held],
            "new": [self[name] for name in ("domains", *self.where, *WINDOW)],
            "last": [self["seen_set_version"], self["reason"]],
        }

    def clean(self) -> None:
        if self.cleaned_data.get("scope_type") and self.cleaned_data.get("domains") == []:
            self.add_error("domains", _("A new scope needs a business domain, and the whole platform or an object."))
        self.clean_where(needed=bool(self.cleaned_data.get("domains")))

    def inputs(self) -> dict[str, Any]:
        typed = self.cleaned_data
        scopes = [
            WantedScope(scope.domain_code, scope.root, *(self._moment(scope, name) for name in WINDOW))
            for scope in self.held
            if typed[f"keep_{scope.pk}"]
        ]
        scopes += [
            WantedScope(name, typed["root"], typed["valid_from"], typed["valid_to"]) for name in typed["domains"]
        ]
        return {"scopes": scopes, "seen_set_version": typed["seen_set_version"], "reason": typed["reason"]}

    def _moment(self, scope: AdminScope, name: str) -> datetime | None:
        """The input has no seconds, and losing them is not an edit."""
        stored, typed = getattr(scope, name), self.cleaned_data[f"{name}_{scope.pk}"]
        if self.fields[f"{name}_{scope.pk}"].disabled:
            return stored
        return stored if stored and stored.replace(second=0, microsecond=0) == typed else typed
