import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from django import forms
from django.urls import path
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import sign_in
from apps.accounts.api import (
    AccountSerializer,
    BuyerView,
    PasswordView,
    SessionSerializer,
    new_session,
    session_without_password,
)
from apps.accounts.models import User, WeChatIdentity
from apps.accounts.wechat import client, commands, payers
from apps.accounts.wechat.client import App, Visitor, mini_program, service_account
from apps.core.api.serializers import form_schema
from apps.core.api.views import REFUSAL, read_form
from apps.core.commands import Context
from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError

logger = logging.getLogger(__name__)
T = TypeVar("T")
BAD_CODE = ("WECHAT_BAD_CODE", _("This WeChat code is wrong or already used."), 400)
UNAVAILABLE = ("WECHAT_UNAVAILABLE", _("WeChat did not answer. Please try again."))
REFUSALS = {
    **dict.fromkeys((40029, 40163, 42003), BAD_CODE),
    40226: ("WECHAT_BLOCKED", _("WeChat does not allow this user to sign in."), 403),
    45011: (*UNAVAILABLE, 429),
    client.PLACEHOLDER_VISITOR: (
        "WECHAT_PREVIEW",
        _("WeChat shows only a preview of this page. Tap 使用完整服务 at the bottom, and try again."),
        403,
    ),
}
WECHAT_REFUSAL = {**REFUSAL, 403: None, 424: None}


class CodeForm(CommandForm):
    code = forms.CharField(max_length=256, help_text="From `wx.login`.")


class WebCodeForm(CommandForm):
    code = forms.CharField(max_length=256, help_text="From the address that WeChat's web sign-in returns to.")


class PhoneForm(CommandForm):
    phone_code = forms.CharField(max_length=256, help_text="From the `getPhoneNumber` button.")


class WeChatSignInForm(CodeForm):
    phone_code = forms.CharField(max_length=256, required=False, help_text="From the `getPhoneNumber` button.")


class PayerSerializer(serializers.Serializer):
    payer = serializers.CharField(help_text="Names this WeChat user when a `wechat_jsapi` payment is launched.")


class WebSessionSerializer(SessionSerializer, PayerSerializer):
    pass


class JoinedAccountSerializer(AccountSerializer):
    token = serializers.CharField(required=False, help_text="Only if the account changed. Use it from now on.")

    class Meta(AccountSerializer.Meta):
        fields: Any = (*AccountSerializer.Meta.fields, "token")


WEB_CODE = form_schema("WeChatWebRequest", WebCodeForm)


def ask(question: Callable[[App, str], T], app: App, code: str) -> T:
    if not app.is_configured:
        raise BusinessError("WECHAT_NOT_CONFIGURED", _("WeChat sign-in is not set up here."))
    try:
        return question(app, code)
    except client.WeChatError as error:
        refusal, message, status = REFUSALS.get(error.code, (*UNAVAILABLE, 424))
        if refusal == "WECHAT_UNAVAILABLE":
            logger.warning("%s", error)
        raise BusinessError(refusal, message, status=status) from None


def account_of(request: Request, visitor: Visitor, phone: str = "") -> User:
    ctx = Context.from_request(request, "api", actor=None)
    if not (known := commands.identity_of(visitor)):
        try:
            return sign_in.enabled(commands.register_wechat_buyer(ctx, visitor=visitor, phone=phone))
        except BusinessError:
            if not (known := commands.identity_of(visitor)):  # Else a twin of this request came first.
                raise
    user = sign_in.enabled(known.user)
    is_news = not known.app_id or visitor.unionid not in ("", known.unionid)
    return commands.recognise(ctx, visitor=visitor, user_id=user.pk) if is_news else user


def with_unionid(visitor: Visitor) -> Visitor:
    """Only the unionid joins a newcomer to their account under another AppID, and most must agree to give it."""
    others = WeChatIdentity.objects.exclude(kind=visitor.app.kind, app_id__in=(visitor.app.id, "")).exclude(unionid="")
    can_matter = mini_program().is_configured or others.exists()
    if visitor.unionid or not visitor.is_silent or not can_matter or commands.identity_of(visitor):
        return visitor
    with suppress(client.WeChatError):
        if unionid := client.unionid_of_follower(visitor):
            return visitor._replace(unionid=unionid)
    message = _("Allow WeChat to tell us who you are, so that you get the same account as in our mini-program.")
    raise BusinessError("WECHAT_CONSENT_NEEDED", message)


class WeChatSignInView(PasswordView):
    @extend_schema(
        request=form_schema("WeChatSignInRequest", WeChatSignInForm),
        responses={200: SessionSerializer, **WECHAT_REFUSAL},
    )
    def post(self, request: Request) -> Response:
        """Sign in from the mini-program. A first visit creates the account, unless the buyer has one."""
        codes = read_form(request, WeChatSignInForm)
        visitor = ask(client.identify, mini_program(), codes["code"])
        phone = ask(client.verified_phone, mini_program(), codes["phone_code"]) if codes["phone_code"] else ""
        user = account_of(request, visitor, phone)
        if phone and user.verified_phone is None:
            user = commands.verify_phone(Context.from_request(request, "api", actor=user), phone=phone)
        return session_without_password(user)


def web_visitor(request: Request) -> Visitor:
    return ask(client.identify, service_account(), read_form(request, WebCodeForm)["code"])


class WebSignInView(PasswordView):
    @extend_schema(request=WEB_CODE, responses={200: WebSessionSerializer, **WECHAT_REFUSAL})
    def post(self, request: Request) -> Response:
        """Sign in inside WeChat's browser. After `WECHAT_CONSENT_NEEDED`, ask again with scope `snsapi_userinfo`."""
        visitor = with_unionid(web_visitor(request))
        session = session_without_password(account_of(request, visitor))
        return Response({**session.data, "payer": payers.ticket(visitor)})


class PayerView(BuyerView):
    @extend_schema(request=WEB_CODE, responses={200: PayerSerializer, **WECHAT_REFUSAL})
    def post(self, request: Request) -> Response:
        """Find out who would pay inside WeChat's browser. It links nobody to the account."""
        return Response({"payer": payers.ticket(web_visitor(request))})


def linked(request: Request, visitor: Visitor) -> Response:
    return Response(AccountSerializer(commands.link_wechat(Context.from_request(request, "api"), visitor=visitor)).data)


class LinkView(BuyerView):
    @extend_schema(
        request=form_schema("LinkWeChatRequest", CodeForm), responses={200: AccountSerializer, **WECHAT_REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """Let the signed-in account sign in, pay and get messages through the mini-program."""
        return linked(request, ask(client.identify, mini_program(), read_form(request, CodeForm)["code"]))


class WebLinkView(BuyerView):
    @extend_schema(request=WEB_CODE, responses={200: AccountSerializer, **WECHAT_REFUSAL})
    def post(self, request: Request) -> Response:
        """Let the signed-in account sign in inside WeChat's browser, and get the service account's messages."""
        return linked(request, web_visitor(request))


class UnlinkView(BuyerView):
    @extend_schema(request=None, responses={200: SessionSerializer, **REFUSAL})
    def post(self, request: Request) -> Response:
        """Unlink WeChat. The balance is held for some days, and every earlier token stops working."""
        return new_session(commands.unlink_own_wechat(Context.from_request(request, "api")))


class PhoneView(BuyerView):
    @extend_schema(
        request=form_schema("VerifyPhoneRequest", PhoneForm), responses={200: JoinedAccountSerializer, **WECHAT_REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """Take over the phone number that WeChat has verified. An unused account joins the one that has the number."""
        phone = ask(client.verified_phone, mini_program(), read_form(request, PhoneForm)["phone_code"])
        user = commands.verify_phone(Context.from_request(request, "api"), phone=phone)
        token: dict[str, Any] = {} if user == request.user else {"token": sign_in.issue_token(user)[0]}
        return Response({**AccountSerializer(user).data, **token})


urlpatterns = [
    path("auth/wechat", WeChatSignInView.as_view()),
    path("auth/wechat-web", WebSignInView.as_view()),
    path("me/wechat", LinkView.as_view()),
    path("me/wechat-web", WebLinkView.as_view()),
    path("me/wechat-payer", PayerView.as_view()),
    path("me/unlink-wechat", UnlinkView.as_view()),
    path("me/phone", PhoneView.as_view()),
]
