import re
from typing import Any

from django import forms
from django.urls import path
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.api import BuyerView, PasswordView, SessionSerializer, new_session, session_without_password
from apps.accounts.forms import password_field
from apps.accounts.sms import codes, commands
from apps.core.api.rates import address_of
from apps.core.api.serializers import form_schema
from apps.core.api.views import REFUSAL, read_form
from apps.core.commands import Context
from apps.core.commands.forms import CommandForm
from apps.core.types import phone_numbers
from apps.core.types.text import compact

SESSION = {200: SessionSerializer, 403: None, **REFUSAL}


class NumberForm(CommandForm):
    phone = phone_numbers.PhoneInput(label=_("Mobile number"))

    def clean_phone(self) -> str:
        if not phone_numbers.is_mobile(phone := self.cleaned_data["phone"]):
            raise forms.ValidationError(_("Codes go only to mobile numbers in mainland China."))
        return phone


class SmsCodeForm(NumberForm):
    code = forms.CharField(label=_("SMS code"), max_length=20)

    def clean_code(self) -> str:
        if not re.fullmatch(f"[0-9]{{{codes.DIGITS}}}", code := compact(self.cleaned_data["code"])):
            raise forms.ValidationError(_("The code has %(digits)s digits.") % {"digits": codes.DIGITS})
        return code


class SmsPasswordForm(SmsCodeForm):
    new_password = password_field(_("New password"))


class SentSerializer(serializers.Serializer):
    expires_in = serializers.IntegerField(help_text="Seconds.")
    retry_after = serializers.IntegerField(help_text="Seconds until another code can be asked for.")
    play_code = serializers.CharField(allow_null=True, help_text="Only in the demo, which sends nothing.")


SMS_CODE = form_schema("SmsCodeRequest", SmsCodeForm)


def _checked(ctx: Context, typed: dict[str, Any]) -> Any:
    return codes.check(ctx, typed["phone"], typed["code"])


class SendCodeView(PasswordView):
    @extend_schema(
        request=form_schema("SendSmsCodeRequest", NumberForm), responses={200: SentSerializer, 424: None, **REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """Send a code to a mobile number. The reply is the same whether or not an account has the number."""
        phone = read_form(request, NumberForm)["phone"]
        shown = codes.send(Context.from_request(request, "api", actor=None), phone, address_of(request))
        return Response({"expires_in": codes.LIFE.seconds, "retry_after": codes.MINUTE.seconds, "play_code": shown})


class SmsSignInView(PasswordView):
    @extend_schema(request=SMS_CODE, responses=SESSION)
    def post(self, request: Request) -> Response:
        """Sign in with an SMS code. A number that no account has verified gets a new one."""
        ctx = Context.from_request(request, "api", actor=None)
        code = _checked(ctx, read_form(request, SmsCodeForm))
        return session_without_password(commands.sign_in_by_sms(ctx, code=code))


class SmsPasswordView(PasswordView):
    @extend_schema(request=form_schema("SmsPasswordRequest", SmsPasswordForm), responses=SESSION)
    def post(self, request: Request) -> Response:
        """Set a first or a forgotten password, and sign in. Every earlier token stops working."""
        ctx, typed = Context.from_request(request, "api", actor=None), read_form(request, SmsPasswordForm)
        return new_session(commands.set_password_by_sms(ctx, code=_checked(ctx, typed), password=typed["new_password"]))


class SmsPhoneView(BuyerView):
    @extend_schema(request=SMS_CODE, responses=SESSION)
    def post(self, request: Request) -> Response:
        """Verify or change the phone. Go on with the reply's token: an unused account joins the one of its number."""
        ctx = Context.from_request(request, "api")
        return new_session(commands.verify_phone_by_sms(ctx, code=_checked(ctx, read_form(request, SmsCodeForm))))


urlpatterns = [
    path("auth/sms-codes", SendCodeView.as_view()),
    path("auth/sms", SmsSignInView.as_view()),
    path("auth/sms-password", SmsPasswordView.as_view()),
    path("me/sms-phone", SmsPhoneView.as_view()),
]
