from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db.models import Q
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.forms import AuthenticationForm
from unfold.widgets import BASE_INPUT_CLASSES

from apps.accounts import sign_in
from apps.accounts.models import AdminScope, Merchant, Role, User
from apps.core.commands.forms import CommandForm, like
from apps.core.errors import BusinessError
from apps.core.scopes.domains import Domain
from apps.core.scopes.grants import ALL, SCOPE_ROOTS

PASSWORD_LENGTH = 128


def password_field(label: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=PASSWORD_LENGTH, strip=False, widget=forms.PasswordInput)


def code_field(*, required: bool = False) -> forms.CharField:
    return forms.CharField(
        label=_("Authenticator code"),
        max_length=12,
        required=required,
        help_text="" if required else _("Only if you have turned on two-step sign-in."),
        widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"}),
    )


def roles_field() -> forms.ModelMultipleChoiceField:
    return forms.ModelMultipleChoiceField(
        Role.objects.order_by("pk"), label=_("Roles"), required=False, widget=forms.CheckboxSelectMultiple
    )


def offer_merchant_roles(form: CommandForm, held: Iterable[int] = ()) -> None:
    roles: Any = form.fields["roles"]
    roles.queryset = roles.queryset.filter(Q(name__in=Role.FOR_MERCHANTS) | Q(pk__in=held))
    roles.help_text = _("A manager can do everything that the other roles can, and manages staff.")


class StaffSignInForm(AuthenticationForm):
    """Either site's page takes both kinds of staff, who then land on their own."""

    code = code_field()
    code.widget.attrs["class"] = " ".join(BASE_INPUT_CLASSES)

    def confirm_login_allowed(self, user: Any) -> None:
        if not user.is_merchant_staff:
            super().confirm_login_allowed(user)
        try:
            sign_in.check_second_step(self.request, user, self.cleaned_data.get("code", ""))
        except BusinessError as error:
            raise forms.ValidationError(error.message) from None


class SignInForm(CommandForm):
    username = UsernameField(label=_("Username"), max_length=150)
    password = password_field(_("Password"))
    code = code_field()


class TwoStepForm(CommandForm):
    password = password_field(_("Current password"))
    code = code_field(required=True)


class AccountForm(CommandForm):
    username = UsernameField(label=_("Username"), max_length=150, validators=[UnicodeUsernameValidator()])
    name = like(User, "name")
    phone = like(User, "phone")


class RegisterForm(AccountForm):
    password = password_field(_("Password"))


class ProfileForm(CommandForm):
    name = like(User, "name")
    phone = like(User, "phone")
    email = like(User, "email")

    def inputs(self) -> dict[str, Any]:
        """What was not sent stays as it is."""
        return {name: value for name, value in self.cleaned_data.items() if name in self.data}


class EmailForm(CommandForm):
    prefill = True
    email = like(User, "email", help_text=_("A link is sent there to confirm it. Leave it empty to get no email."))


class ChangePasswordForm(CommandForm):
    old_password = password_field(_("Current password"))
    new_password = password_field(_("New password"))


class StaffForm(AccountForm):
    kind = forms.ChoiceField(label=_("Account type"), choices=User.Kind.choices[1:])
    merchant = forms.ModelChoiceField(
        Merchant.objects.filter(is_active=True, is_platform=None),
        label=_("Merchant"),
        required=False,
        help_text=_("For merchant staff, and for service staff who work for one merchant only."),
    )
    roles = roles_field()
    domains = forms.MultipleChoiceField(
        label=_("Platform-wide scope in"),
        choices=Domain.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Platform staff see nothing without a scope. Narrower ones can be granted on the account's page."),
    )

    def prepare(self) -> None:
        if self.actor.is_merchant_staff:
            for name in ("kind", "merchant", "domains"):
                del self.fields[name]
            offer_merchant_roles(self)
            self.fields["roles"].required = True

    def inputs(self) -> dict[str, Any]:
        own = {"kind": User.Kind.MERCHANT, "merchant": self.actor.merchant} if self.actor.is_merchant_staff else {}
        return {**super().inputs(), **own}


class EditStaffForm(CommandForm):
    prefill = True

    name = like(User, "name")
    phone = like(User, "phone")
    roles = roles_field()

    def prepare(self) -> None:
        self.initial["roles"] = list(self.target.groups.values_list("pk", flat=True))
        if self.actor.is_merchant_staff:
            offer_merchant_roles(self, self.initial["roles"])


class GrantScopeForm(CommandForm):
    domain = forms.ChoiceField(label=_("Business domain"), choices=Domain.choices)
    valid_from = like(AdminScope, "valid_from", required=False, help_text=_("Leave empty to start now."))
    valid_to = like(AdminScope, "valid_to")
    whole_platform = forms.BooleanField(label=_("Whole platform"), required=False)

    def prepare(self) -> None:
        for name, model in SCOPE_ROOTS.items():
            if name != ALL:
                label = capfirst(_("or only this %s") % model._meta.verbose_name)
                self.fields[name] = forms.ModelChoiceField(model._default_manager.all(), label=label, required=False)

    def clean(self) -> None:
        chosen = [self.cleaned_data.pop(name, None) for name in ("whole_platform", *SCOPE_ROOTS)]
        chosen = [choice for choice in chosen if choice]
        if len(chosen) != 1:
            raise forms.ValidationError(_("Choose the whole platform or exactly one object."))
        self.cleaned_data["root"] = None if chosen[0] is True else chosen[0]
