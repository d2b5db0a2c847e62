"""Staff give their address, and anybody confirms theirs."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from apps.accounts import commands
from apps.accounts.forms import EmailForm
from apps.accounts.views import home_of
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.views import refusal


def email_page(request: HttpRequest, site: admin.AdminSite) -> HttpResponse:
    user: Any = request.user
    form = EmailForm(request.POST if request.method == "POST" else None, actor=user, target=user)
    if form.is_valid():
        try:
            ctx = Context.from_request(request, "admin")
            commands.edit_profile(ctx, origin=request.build_absolute_uri("/"), **form.inputs())
        except BusinessError as error:
            form.add_error(None, error.message)
        else:
            messages.success(request, _("Saved."))
            return redirect(request.path)
    hint = _("Messages are emailed to %(address)s.") % {"address": user.confirmed_email} if user.confirmed_email else ""
    if user.email != user.confirmed_email:
        hint += " " + _(
            "%(address)s is not confirmed yet. Open the link that was sent there, or save to get a new one."
        ) % {"address": user.email}
    if not settings.EMAIL_URL:
        hint = _(
            "This site sends no email yet. Once it does, save your address again to get the link that confirms it."
        )
    request.current_app = site.name
    action = {"label": _("Email address"), "hint": hint}
    page = {**site.each_context(request), "title": action["label"], "command": action, "form": form, "back": "../"}
    return TemplateResponse(request, "core/command_page.html", {**page, "submit_label": _("Save")})


def confirm_email_page(request: HttpRequest, token: str) -> HttpResponse:
    """It takes a press of the button, because mail scanners open links."""
    if request.method != "POST":
        return render(request, "accounts/confirm_email.html")
    try:
        user = commands.confirm_email(Context.from_request(request, "page", actor=None), token=token)
    except BusinessError as error:
        return refusal(request, error)
    return render(
        request, "core/notice.html", {"message": _("Your email address is confirmed."), "home": home_of(user)}
    )
