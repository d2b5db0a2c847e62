"""A buyer's consents, their data, and closing their account."""

from typing import Any

from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import sign_in
from apps.accounts.models import User
from apps.core import clock
from apps.core.api.lists import ListInput
from apps.core.api.serializers import Id, form_schema
from apps.core.api.views import REFUSAL, IsBuyer, documented, read_form, respond
from apps.core.commands import Context
from apps.storefront import commands, own_data
from apps.storefront.api.site import AgreementSerializer
from apps.storefront.models import Agreement
from apps.storefront.open_business import open_business
from apps.storefront.sharing import public_address


class GivenConsentSerializer(serializers.Serializer):
    agreement = AgreementSerializer()
    agreed_at = serializers.DateTimeField(source="created_at")


class ConsentsSerializer(serializers.Serializer):
    pending = serializers.SerializerMethodField(help_text="Current versions that the buyer has not agreed to.")
    given = serializers.SerializerMethodField()

    @extend_schema_field(AgreementSerializer(many=True))
    def get_pending(self, user: User) -> Any:
        return AgreementSerializer(Agreement.current().exclude(consents__user=user).defer("content"), many=True).data

    @extend_schema_field(GivenConsentSerializer(many=True))
    def get_given(self, user: User) -> Any:
        given = user.consents.select_related("agreement").defer("agreement__content").order_by("-pk")
        return GivenConsentSerializer(given, many=True).data


class ConsentRequestSerializer(serializers.Serializer):
    agreement_ids = ListInput(child=Id(), min_length=1, max_length=len(Agreement.Kind), label=_("Agreements"))


class ConsentsView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses=ConsentsSerializer)
    def get(self, request: Request) -> Response:
        """What the buyer has agreed to, and what to ask them before their next order."""
        return Response(ConsentsSerializer(request.user).data)

    @documented(commands.give_consent, ConsentsSerializer, ConsentRequestSerializer)
    def post(self, request: Request) -> Response:
        return respond(request, commands.give_consent, None, ConsentsSerializer, ConsentRequestSerializer)


class DataLinkSerializer(serializers.Serializer):
    url = serializers.CharField(help_text="An xlsx file. It needs no token, so keep it to the buyer.")
    expires_in = serializers.IntegerField(help_text="Seconds.")


class OwnDataView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses=DataLinkSerializer)
    def get(self, request: Request) -> Response:
        """A link to all that is on record about the buyer."""
        buyer: Any = request.user
        path = reverse("own-data", args=[own_data.sign(buyer, get_language())])
        link = {"url": public_address(request._request, path), "expires_in": own_data.LINK_SECONDS}
        return Response(link, headers={"Cache-Control": "no-store"})


class ObstacleSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()


class ClosingSerializer(serializers.Serializer):
    obstacles = ObstacleSerializer(many=True, help_text="Open money and goods. With none, it can be closed.")


class ClosingView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses=ClosingSerializer)
    def get(self, request: Request) -> Response:
        """What keeps the account from being closed."""
        return Response(ClosingSerializer({"obstacles": open_business(request.user, clock.now())}).data)

    @extend_schema(request=form_schema("CloseRequest", commands.close_account.form), responses={204: None, **REFUSAL})
    def post(self, request: Request) -> Response:
        """Close the account for good, and erase its personal details. Its tokens stop working."""
        inputs = read_form(request, commands.close_account.form)
        with sign_in.counting_wrong_passwords(request._request, request.user):
            commands.close_account(Context.from_request(request, "api"), **inputs)
        return Response(status=204)
