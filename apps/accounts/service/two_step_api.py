"""Two-step sign-in for those who have only the phone pages."""

from typing import Any

from django import forms
from django.urls import path
from django_otp.plugins.otp_totp.models import default_key
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import sign_in, two_step
from apps.accounts.api import SessionSerializer, new_session
from apps.accounts.forms import TwoStepForm
from apps.accounts.service.field_api import FieldView
from apps.core.api.rates import SignInRate
from apps.core.api.serializers import form_schema
from apps.core.api.views import REFUSAL, read_form
from apps.core.commands import Context
from apps.core.errors import BusinessError


class SwitchForm(TwoStepForm):
    key = forms.RegexField(r"^[0-9a-f]{40}\Z", required=False)


class TwoStepSerializer(serializers.Serializer):
    is_on = serializers.BooleanField()
    key = serializers.CharField(required=False, help_text="A new one, to send back. It is not stored until then.")
    secret = serializers.CharField(required=False, help_text="The key, as it is typed into an authenticator app.")
    link = serializers.CharField(required=False)
    qr = serializers.CharField(required=False)


class TwoStepView(FieldView):
    throttle_classes = (SignInRate,)

    @extend_schema(responses={200: TwoStepSerializer, **REFUSAL})
    def get(self, request: Request) -> Response:
        """Whether two-step sign-in is on. If not, a key with which to turn it on."""
        user: Any = request.user
        key = None if sign_in.has_two_step(user) else default_key()
        offer = {"key": key, **two_step.for_the_app(user, key)} if key else {}
        return Response(TwoStepSerializer({"is_on": not key, **offer}).data, headers={"Cache-Control": "no-store"})

    @extend_schema(request=form_schema("TwoStepRequest", SwitchForm), responses={200: SessionSerializer, **REFUSAL})
    def post(self, request: Request) -> Response:
        """With a `key` it is turned on, and without one off. Earlier tokens stop working; the reply has a new one."""
        ctx = Context.from_request(request, "api")
        try:
            return new_session(two_step.switch(ctx, request._request, **read_form(request, SwitchForm)))
        except BusinessError as error:
            if error.status == 401:  # A phone would take that for the end of its session.
                raise BusinessError(error.code, error.message, status=400) from None
            raise


urlpatterns = [path("two-step", TwoStepView.as_view())]
