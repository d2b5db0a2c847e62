"""The inputs of every screen that grants: what, on which kind of object, and then on which object."""

import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import GRANT, Authority
from apps.accounts.models import AdminScope, User
from apps.accounts.models.scopes import scope_types
from apps.accounts.scope_kinds import domain_kinds, duty_kinds
from apps.core.commands.forms import CommandForm, like
from apps.core.scopes.domains import Domain
from apps.core.scopes.duties import DUTIES
from apps.core.scopes.grants import ALL, SCOPE_ROOTS

# Domain or duty -> kind of object -> the ids that may be chosen, or None for all.
Offer = dict[str, dict[str, set[int] | None]]
UNCHOSEN = ("", "")


def _offer(authority: Authority, options: Iterable[tuple[str, tuple[str, ...], tuple[str, ...]]]) -> Offer:
    offer: Offer = {}
    for code, domains, kinds in options if authority.has_perms([GRANT]) else ():
        for kind in kinds:
            if (ids := authority.grantable_ids(domains, kind)) != set():
                offer.setdefault(code, {})[kind] = ids
    return offer


def domains_on_offer(authority: Authority) -> Offer:
    return _offer(authority, ((domain, (domain,), domain_kinds(domain)) for domain in Domain.values))


def duties_on_offer(authority: Authority, merchant_id: int | None = None) -> Offer:
    """With `merchant_id`, for that merchant's own service staff."""
    held = {code: duty for code, duty in DUTIES.items() if authority.has_perms(duty.permissions)}
    offer = _offer(authority, ((code, duty.domains, duty_kinds(code)) for code, duty in held.items()))
    if not merchant_id:
        return offer
    merchants = {code: kinds.get("merchant", set()) for code, kinds in offer.items() if DUTIES[code].for_merchants}
    return {code: {} for code, ids in merchants.items() if ids is None or merchant_id in ids}


def nothing_to_grant(viewer: User, user: User) -> bool:
    authority = Authority.of_viewer(viewer)
    offer = duties_on_offer(authority, user.merchant_id) if user.is_service else domains_on_offer(authority)
    return viewer == user or not offer


def domains_field(**options: Any) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=_("Business domain"), required=False, widget=widget, **options)


def start_field() -> Any:
    return like(AdminScope, "valid_from", required=False, help_text=_("Leave empty to start now."))


class GrantingForm(CommandForm):
    """It has a picker for each kind on offer, and its script shows only that of the chosen kind."""

    class Media:
        js = ("accounts/granting.js",)

    @property
    def authority(self) -> Authority:
        return Authority.of_viewer(self.actor)

    def offer(self, name: str, offer: Offer) -> None:
        """Fills the input `name` with domains or duties."""
        labels = {**dict(Domain.choices), **{code: duty.label for code, duty in DUTIES.items()}}
        field: Any = self.fields[name]
        blank = [] if isinstance(field, forms.MultipleChoiceField) else [UNCHOSEN]
        field.choices = [*blank, *((code, labels[code]) for code in offer)]

    def ask_where(self, offer: Offer, *, after: str) -> list[str]:
        """Adds the kind and the pickers, and gives their names."""
        choices = [(kind, label) for kind, label in scope_types() if any(kind in kinds for kinds in offer.values())]
        working = json.dumps({code: list(kinds) for code, kinds in offer.items()})
        added: dict[str, forms.Field] = {
            "scope_type": forms.ChoiceField(
                label=_("Applies to"),
                choices=[UNCHOSEN, *choices],
                required=False,
                widget=forms.Select({"data-kinds": working}),
                help_text=_("An object includes everything under it."),
            )
        }
        for kind, label in choices:
            if kind != ALL:
                rows = SCOPE_ROOTS[kind]._default_manager.all()
                limits = [kinds[kind] for kinds in offer.values() if kind in kinds]
                if None not in limits:
                    rows = rows.filter(pk__in=[pk for ids in limits for pk in ids or ()])
                added[f"on_{kind}"] = forms.ModelChoiceField(rows, label=label, required=False)
        earlier = list(self.fields)
        self.fields.update(added)
        self.order_fields([*earlier[: earlier.index(after) + 1], *added])
        return list(added)

    def clean_where(self, *, needed: bool) -> None:
        """Replaces the kind and the pickers with `root`, which is None for the whole platform."""
        typed = self.cleaned_data
        kind = typed.pop("scope_type", "")
        picked = {name: typed.pop(f"on_{name}", None) for name in SCOPE_ROOTS}
        typed["root"] = picked.get(kind)
        if needed and not kind and "scope_type" not in self.errors:
            self.add_error("scope_type", _("Choose the whole platform, or a kind of object."))
        elif needed and kind not in ("", ALL) and not picked[kind] and f"on_{kind}" not in self.errors:
            self.add_error(f"on_{kind}", _("Choose which one."))


class GrantScopeForm(GrantingForm):
    domain = forms.ChoiceField(label=_("Business domain"))
    valid_from = start_field()
    valid_to = like(AdminScope, "valid_to")

    def prepare(self) -> None:
        self.offer("domain", offer := domains_on_offer(self.authority))
        self.ask_where(offer, after="domain")

    def clean(self) -> None:
        self.clean_where(needed=True)


class DutyForm(GrantingForm):
    duty_code = forms.ChoiceField(label=_("Duty"))
    valid_from = start_field()
    valid_to = like(AdminScope, "valid_to")

    def prepare(self) -> None:
        """A merchant's staff are not asked where: it is their merchant."""
        self.offer("duty_code", offer := duties_on_offer(self.authority, self.target.merchant_id))
        if not self.target.merchant_id:
            self.ask_where(offer, after="duty_code")

    def clean(self) -> None:
        self.clean_where(needed=not self.target.merchant_id)
