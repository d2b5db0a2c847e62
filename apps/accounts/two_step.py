"""Staff turn their own two-step sign-in on or off."""

from base64 import b32encode
from typing import Any

import segno
from django.contrib import admin, messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key

from apps.accounts import commands, sign_in
from apps.accounts.forms import TwoStepForm
from apps.accounts.models import User
from apps.accounts.sealing import seal, unseal
from apps.core.commands import Context
from apps.core.errors import BusinessError

# Until a code confirms it, the key is kept only in this browser's session.
NEW_KEY = "sealed_two_step_key"


def for_the_app(user: User, key: str) -> dict[str, str]:
    device = TOTPDevice(user=user, key=key)
    qr = segno.make_qr(device.config_url).svg_data_uri(scale=4, light="#fff")
    return {"qr": qr, "link": device.config_url, "secret": b32encode(device.bin_key).decode()}


def switch(ctx: Context, request: HttpRequest, *, password: str, code: str, key: str | None) -> User:
    """On with a `key`, and off without."""
    sign_in.check_credentials(request, ctx.user.username, password, code)
    return commands.turn_on_two_step(ctx, key=key, code=code) if key else commands.turn_off_two_step(ctx)


def _new_key(request: HttpRequest, user: User) -> str:
    key = (NEW_KEY in request.session and unseal(request.session[NEW_KEY], user.pk)) or bytes.fromhex(default_key())
    request.session[NEW_KEY] = seal(key, user.pk)
    return key.hex()


def two_step_page(request: HttpRequest, site: admin.AdminSite) -> HttpResponse:
    user: Any = request.user
    key = None if sign_in.has_two_step(user) else _new_key(request, user)
    form = TwoStepForm(request.POST if request.method == "POST" else None, actor=user)
    action = commands.turn_on_two_step if key else commands.turn_off_two_step
    if form.is_valid():
        try:
            changed = switch(Context.from_request(request, "admin"), request, key=key, **form.cleaned_data)
        except BusinessError as error:
            form.add_error(None, error.message)
        else:
            request.session.pop(NEW_KEY, None)
            update_session_auth_hash(request, changed)
            messages.success(request, _("Done: %(action)s.") % {"action": action.label})
            return redirect(f"{site.name}:index")

    request.current_app = site.name
    page = {**site.each_context(request), "title": action.label, "command": action, "form": form, "back": "../"}
    return TemplateResponse(request, "accounts/two_step.html", {**page, **(for_the_app(user, key) if key else {})})
