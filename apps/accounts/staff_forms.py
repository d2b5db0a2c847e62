"""The forms that set up and edit staff accounts. They offer only what their user may give."""

import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import Authority
from apps.accounts.forms import AccountForm
from apps.accounts.granting import GrantingForm, domains_field, domains_on_offer, duties_on_offer
from apps.accounts.models import AdminScope, Merchant, Role, User
from apps.core.commands.forms import CommandForm, like
from apps.core.scopes.duties import DUTIES

Kind = User.Kind
STAFF_KINDS = (Kind.PLATFORM, Kind.MERCHANT, Kind.SERVICE)
MANAGER_DOES_ALL = _("A manager can do everything that the other roles can, and manages staff.")


def roles_field(ids: Iterable[int], **options: Any) -> forms.ModelMultipleChoiceField:
    roles = Role.objects.filter(pk__in=list(ids)).order_by("pk")
    return forms.ModelMultipleChoiceField(roles, label=_("Roles"), widget=forms.CheckboxSelectMultiple, **options)


def role_ids(actor: User, kind: str) -> list[int]:
    return [role.pk for role in Authority.of_viewer(actor).grantable_roles(kind)]


class StaffForm(AccountForm, GrantingForm):
    kind = forms.ChoiceField(label=_("Account type"))
    merchant = forms.ModelChoiceField(
        Merchant.objects.filter(is_active=True, is_platform=None),
        label=_("Merchant"),
        required=False,
        help_text=_("For merchant staff, and for service staff who work for one merchant only."),
    )
    roles = roles_field([])
    domains = domains_field(help_text=_("Platform staff see nothing without a scope."))
    duty_code = forms.ChoiceField(label=_("Duty"), required=False)
    valid_to = like(AdminScope, "valid_to")

    def prepare(self) -> None:
        if self.actor.is_merchant_staff:
            self._drop("kind", "merchant", "domains", "duty_code", "valid_to")
            self.fields["roles"] = roles_field(role_ids(self.actor, Kind.MERCHANT), help_text=MANAGER_DOES_ALL)
            return
        roles = {kind: role_ids(self.actor, kind) for kind in STAFF_KINDS if self.authority.manages(kind)}
        self.fields["roles"] = roles_field((pk for ids in roles.values() for pk in ids), required=False)
        account_type: Any = self.fields["kind"]
        account_type.choices = [(kind.value, kind.label) for kind in roles]
        account_type.widget.attrs["data-roles"] = json.dumps(roles)
        account_type.widget.attrs["data-merchant-duties"] = " ".join(c for c, d in DUTIES.items() if d.for_merchants)
        domains, duties = domains_on_offer(self.authority), duties_on_offer(self.authority)
        self.offer("domains", domains)
        self.offer("duty_code", duties)
        if domains or duties:
            self.ask_where(domains | duties, after="duty_code")
        else:
            self._drop("domains", "duty_code", "valid_to")

    def _drop(self, *names: str) -> None:
        for name in names:
            del self.fields[name]

    def clean(self) -> None:
        typed = self.cleaned_data
        self.clean_where(needed=bool(typed.get("domains") or typed.get("duty_code")) and not typed.get("merchant"))

    def inputs(self) -> dict[str, Any]:
        own = {"kind": Kind.MERCHANT, "merchant": self.actor.merchant} if self.actor.is_merchant_staff else {}
        return {**super().inputs(), **own}


class MerchantLoginForm(AccountForm):
    roles = roles_field([])

    def prepare(self) -> None:
        self.fields["roles"] = roles_field(role_ids(self.actor, Kind.MERCHANT), help_text=MANAGER_DOES_ALL)
        if not self.target.user_set.filter(kind=Kind.MERCHANT).exists():
            manager = list(Role.objects.filter(name="merchant").values_list("pk", flat=True))
            self.initial.update(name=self.target.contact_name, roles=manager)


class EditStaffForm(CommandForm):
    prefill = True

    name = like(User, "name")
    phone = like(User, "phone")
    roles = roles_field([])

    def prepare(self) -> None:
        self.initial["roles"] = held = list(self.target.groups.values_list("pk", flat=True))
        own = self.target == self.actor
        offered = held if own else [*held, *role_ids(self.actor, self.target.kind)]
        hint = MANAGER_DOES_ALL if self.target.is_merchant_staff else ""
        self.fields["roles"] = roles_field(offered, required=False, disabled=own, help_text=hint)
        if not offered:
            del self.fields["roles"]
