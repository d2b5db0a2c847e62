import logging
from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.urls import path
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.api import AccountSerializer, PasswordView, SessionSerializer, new_session
from apps.accounts.models import User
from apps.accounts.wechat import client, commands
from apps.core.api.serializers import form_schema
from apps.core.api.views import REFUSAL, IsBuyer, read_form
from apps.core.commands import Context
from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError

logger = logging.getLogger(__name__)
T = TypeVar("T")
BAD_CODE = (40029, 40163)
TOO_FREQUENT, BLOCKED = 45011, 40226
WECHAT_REFUSAL = {**REFUSAL, 403: None, 424: None}


class CodeForm(CommandForm):
    code = forms.CharField(max_length=256, help_text="From `wx.login`.")


class PhoneForm(CommandForm):
    phone_code = forms.CharField(max_length=256, help_text="From the `getPhoneNumber` button.")


class WeChatSignInForm(CodeForm):
    phone_code = forms.CharField(max_length=256, required=False, help_text="From the `getPhoneNumber` button.")


def ask(question: Callable[[str], T], code: str) -> T:
    if not client.is_configured():
        raise BusinessError("WECHAT_NOT_CONFIGURED", _("WeChat sign-in is not set up here."))
    try:
        return question(code)
    except client.WeChatError as error:
        if error.code in BAD_CODE:
            raise BusinessError(
                "WECHAT_BAD_CODE", _("This WeChat code is wrong or already used."), status=400
            ) from None
        if error.code == BLOCKED:
            raise BusinessError(
                "WECHAT_BLOCKED", _("WeChat does not allow this user to sign in."), status=403
            ) from None
        logger.warning("%s", error)
        status = 429 if error.code == TOO_FREQUENT else 424
        raise BusinessError(
            "WECHAT_UNAVAILABLE", _("WeChat did not answer. Please try again."), status=status
        ) from None


class WeChatSignInView(PasswordView):
    @extend_schema(
        request=form_schema("WeChatSignInRequest", WeChatSignInForm),
        responses={200: SessionSerializer, **WECHAT_REFUSAL},
    )
    def post(self, request: Request) -> Response:
        """Sign in from the mini-program. A first visit creates the account."""
        codes = read_form(request, WeChatSignInForm)
        openid, unionid = ask(client.identify, codes["code"])
        phone = ask(client.verified_phone, codes["phone_code"]) if codes["phone_code"] else ""
        known = User.objects.filter(wechat__openid=openid)
        if not known.exists():
            try:
                ctx = Context.from_request(request, "api", actor=None)
                commands.register_wechat_buyer(ctx, openid=openid, unionid=unionid, phone=phone)
            except BusinessError:
                if not known.exists():  # Else a twin of this request came first.
                    raise
        user = known.get()
        if not user.is_active:
            raise BusinessError("ACCOUNT_DISABLED", _("This account is disabled."), status=403)
        if phone and user.verified_phone is None:
            user = commands.verify_phone.run(
                Context.from_request(request, "api", actor=user), user, {"phone": phone}
            ).result
        return new_session(user)


class BuyerView(PasswordView):
    authentication_classes = APIView.authentication_classes
    permission_classes = (IsBuyer,)

    def run(self, command: Any, **inputs: str) -> Response:
        ctx = Context.from_request(self.request, "api")
        return Response(AccountSerializer(command(ctx, ctx.user, **inputs)).data)


class LinkView(BuyerView):
    @extend_schema(
        request=form_schema("LinkWeChatRequest", CodeForm), responses={200: AccountSerializer, **WECHAT_REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """Let the signed-in account sign in, pay and get messages through the mini-program."""
        openid, unionid = ask(client.identify, read_form(request, CodeForm)["code"])
        return self.run(commands.link_wechat, openid=openid, unionid=unionid)


class PhoneView(BuyerView):
    @extend_schema(
        request=form_schema("VerifyPhoneRequest", PhoneForm), responses={200: AccountSerializer, **WECHAT_REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """Take over the phone number that WeChat has verified. A number belongs to one account."""
        return self.run(
            commands.verify_phone, phone=ask(client.verified_phone, read_form(request, PhoneForm)["phone_code"])
        )


urlpatterns = [
    path("auth/wechat", WeChatSignInView.as_view()),
    path("me/wechat", LinkView.as_view()),
    path("me/phone", PhoneView.as_view()),
]
