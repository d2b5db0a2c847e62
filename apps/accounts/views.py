from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN, PasswordChangeView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from unfold.forms import AdminOwnPasswordChangeForm

from apps.accounts import commands, sign_in
from apps.accounts.models import ServiceScope
from apps.accounts.resets import hold_notice, link_tokens
from apps.core.admin import merchants
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.scopes.domains import Domain
from apps.core.views import refusal


def locked_out(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
    response = refusal(request, sign_in.locked_out(request))
    response["Retry-After"] = getattr(request, "slowed_for", 0) or int(settings.AXES_COOLOFF_TIME.total_seconds())
    return response


def site_of(user: Any) -> admin.AdminSite:
    return merchants.site if user.is_authenticated and user.is_merchant_staff else admin.site


def home_of(user: Any) -> str:
    if user.is_buyer:
        return reverse("shop")
    if not user.is_service:
        return reverse(f"{site_of(user).name}:index")
    duties = user.duties.filter(status=ServiceScope.Status.ENABLED)
    return reverse("pda" if {duty.gives for duty in duties} == {(Domain.OVERSEAS,)} else "field")


def sign_in_page(request: HttpRequest, site: admin.AdminSite) -> HttpResponse:
    """Each site sends strangers here. Staff of the other one go on to their own."""
    user: Any = request.user
    if request.method == "GET" and user.is_authenticated and (user.is_staff or user.is_merchant_staff):
        return redirect(f"{site_of(user).name}:index")
    return site.login(request)


class ChangePasswordView(PasswordChangeView):
    """The admin's page, through the command, so that API tokens are revoked too."""

    form_class = AdminOwnPasswordChangeForm
    site: admin.AdminSite = admin.site

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        self.request.current_app = self.site.name
        return super().get_context_data(**self.site.each_context(self.request), **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            sign_in.require_not_locked_out(request, request.user)
        except BusinessError:
            return locked_out(request)
        return super().post(request, *args, **kwargs)

    def form_invalid(self, form: Any) -> HttpResponse:
        if form.has_error("old_password", "password_incorrect"):
            sign_in.count_wrong(self.request, self.request.user)
        return super().form_invalid(form)

    def form_valid(self, form: Any) -> HttpResponse:
        typed = form.cleaned_data
        ctx = Context.from_request(self.request, "admin")
        user = commands.change_password(ctx, old_password=typed["old_password"], new_password=typed["new_password1"])
        update_session_auth_hash(self.request, user)
        return redirect(f"{self.site.name}:password_change_done")


class ResetPasswordView(PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    token_generator = link_tokens

    def get_form(self, form_class: Any = None) -> SetPasswordForm:
        form = super().get_form(form_class)
        form.fields["new_password1"].help_text = _("At least 8 characters, not only digits, and not a common password.")
        return form

    def form_valid(self, form: Any) -> HttpResponse:
        ctx = Context.from_request(self.request, "page", actor=None)
        token = self.request.session[INTERNAL_RESET_SESSION_TOKEN]
        try:
            commands.set_password_by_link(ctx, form.user, token=token, password=form.cleaned_data["new_password1"])
        except BusinessError as error:
            return refusal(self.request, error)
        user, message = form.user, _("Your password is set. You can sign in now.")
        if user.is_buyer or user.is_merchant_staff:
            message = f"{message} {hold_notice(ctx.now, user_id=user.pk, merchant_id=user.merchant_id)}".strip()
        page = {"message": message, "home": home_of(user)}
        if user.is_buyer:
            page |= {"home": f"{page['home']}#/sign-in?way=password", "way_on": _("Sign in to the shop")}
        return render(self.request, "core/notice.html", page)
