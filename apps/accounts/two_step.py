"""The page on which staff turn their own two-step sign-in on or off."""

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
from apps.core.commands import Context
from apps.core.errors import BusinessError

# Until a code confirms it, the key is kept only in this browser's session.
NEW_KEY = "two_step_key"


def two_step_page(request: HttpRequest, site: admin.AdminSite) -> HttpResponse:
    user: Any = request.user
    key = None if sign_in.has_two_step(user) else request.session.setdefault(NEW_KEY, default_key())
    form = TwoStepForm(request.POST if request.method == "POST" else None, actor=user)
    action = commands.turn_on_two_step if key else commands.turn_off_two_step
    if form.is_valid():
        try:
            sign_in.check_credentials(request, user.username, **form.cleaned_data)
            inputs = {"key": key, "code": form.cleaned_data["code"]} if key else {}
            changed = action.run(Context.from_request(request, "admin"), None, inputs).result
        except BusinessError as error:
            form.add_error(None, error.message)
        else:
            request.session.pop(NEW_KEY, None)
            update_session_auth_hash(request, changed)
            messages.success(request, _("Done: %(action)s.") % {"action": action.label})
            return redirect(f"{site.name}:index")

    request.current_app = site.name
    page = {**site.each_context(request), "title": action.label, "command": action, "form": form, "back": "../"}
    if key:
        device = TOTPDevice(user=user, key=key)
        page["qr"] = segno.make_qr(device.config_url).svg_data_uri(scale=4, light="#fff")
        page["secret"] = b32encode(device.bin_key).decode()
    return TemplateResponse(request, "accounts/two_step.html", page)
