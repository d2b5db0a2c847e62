from typing import Any

from django.conf import settings
from django.contrib.auth.models import update_last_login
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import commands, forms, lockouts, sign_in
from apps.accounts.models import User
from apps.accounts.sms import senders
from apps.accounts.wechat.client import mini_program, service_account
from apps.core.api.rates import SignInRate
from apps.core.api.serializers import RowSerializer, form_schema
from apps.core.api.views import REFUSAL, IsBuyer, read_form
from apps.core.commands import Context


class AccountSerializer(RowSerializer):
    has_wechat = serializers.SerializerMethodField(help_text="It is linked to the mini-program.")
    has_wechat_web = serializers.SerializerMethodField(help_text="It is linked to the service account.")
    has_password = serializers.BooleanField(source="has_usable_password")

    class Meta:
        model = User
        fields = (
            *("id", "username", "name", "phone", "verified_phone", "email", "confirmed_email", "kind"),
            *("has_wechat", "has_wechat_web", "has_password"),
        )

    def get_has_wechat(self, user: User) -> bool:
        return bool(mini_program().openid_of(user.pk))

    def get_has_wechat_web(self, user: User) -> bool:
        return bool(service_account().openid_of(user.pk))


class SessionSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="Send as `Authorization: Bearer <token>`.")
    expires_at = serializers.DateTimeField()
    user = AccountSerializer()


def new_session(user: User, status: int = 200) -> Response:
    token, expires_at = sign_in.issue_token(user)
    return Response(SessionSerializer({"token": token, "expires_at": expires_at, "user": user}).data, status)


def session_without_password(user: User) -> Response:
    """Checking a password notes the sign-in by itself."""
    update_last_login(User, user)
    return new_session(user)


class PasswordView(APIView):
    """A route that takes a password, and so has the tighter rate limit."""

    authentication_classes: Any = ()
    permission_classes: Any = ()
    throttle_classes = (SignInRate,)


class BuyerView(PasswordView):
    authentication_classes = APIView.authentication_classes
    permission_classes = (IsBuyer,)


class WaysSerializer(serializers.Serializer):
    sms = serializers.BooleanField()
    sms_is_play = serializers.BooleanField(help_text="The demo sends nothing, and gives the code in its reply.")
    wechat_web_url = serializers.CharField(
        allow_null=True, help_text="WeChat's web sign-in. Add `redirect_uri`, `response_type`, `scope` and `state`."
    )


class WaysView(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(responses=WaysSerializer)
    def get(self, request: Request) -> Response:
        """The ways to sign in that this install has, besides a password."""
        sms, app = senders.sender(), service_account()
        url = f"{settings.WECHAT_OPEN_URL}/connect/oauth2/authorize?appid={app.id}" if app.is_configured else None
        return Response({"sms": bool(sms), "sms_is_play": isinstance(sms, senders.Play), "wechat_web_url": url})


class RegisterView(PasswordView):
    @extend_schema(
        request=form_schema("RegisterRequest", forms.RegisterForm), responses={201: SessionSerializer, **REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """Create a buyer's account and sign in."""
        inputs = read_form(request, forms.RegisterForm)
        user = commands.register_buyer(Context.from_request(request, "api", actor=None), **inputs)
        lockouts.remember(request._request, user.username)
        update_last_login(User, user)
        return new_session(user, 201)


class LoginView(PasswordView):
    @extend_schema(request=form_schema("LoginRequest", forms.SignInForm), responses={200: SessionSerializer, 401: None})
    def post(self, request: Request) -> Response:
        """Sign in. Five wrong passwords or codes lock their sender out of the account for 15 minutes."""
        return new_session(sign_in.check_credentials(request._request, **read_form(request, forms.SignInForm)))


class ChangePasswordView(PasswordView):
    authentication_classes = APIView.authentication_classes
    permission_classes = (IsAuthenticated,)

    @extend_schema(
        request=form_schema("ChangePasswordRequest", forms.ChangePasswordForm),
        responses={200: SessionSerializer, **REFUSAL},
    )
    def post(self, request: Request) -> Response:
        """Change the password. Every earlier token stops working; the reply has a new one."""
        inputs = read_form(request, forms.ChangePasswordForm)
        with sign_in.counting_wrong_passwords(request._request, request.user):
            return new_session(commands.change_password(Context.from_request(request, "api"), **inputs))


class LogoutView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Revoke the token that this request carries."""
        token: Any = request.auth
        token.delete()
        return Response(status=204)


class MeView(APIView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """The signed-in account."""
        return Response(AccountSerializer(request.user).data)

    @extend_schema(
        request=form_schema("ProfileRequest", forms.ProfileForm), responses={200: AccountSerializer, **REFUSAL}
    )
    def patch(self, request: Request) -> Response:
        """Change the name, phone or email. A phone typed here is not a verified one.

        Changing a phone holds the balance for some days. An email address gets a link, and is used once it is opened.
        """
        inputs = {**read_form(request, forms.ProfileForm), "origin": request.build_absolute_uri("/")}
        user = commands.edit_profile(Context.from_request(request, "api"), **inputs)
        return Response(AccountSerializer(user).data)


urlpatterns = [
    path("auth/ways", WaysView.as_view()),
    path("auth/register", RegisterView.as_view()),
    path("auth/login", LoginView.as_view()),
    path("auth/logout", LogoutView.as_view()),
    path("auth/password", ChangePasswordView.as_view()),
    path("me", MeView.as_view()),
]
