"""Whose shop this is, and on which terms."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.catalog.api import RichText
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import PublicViewSet
from apps.core.demo_clock import DemoClock
from apps.storefront.api.basics import PublicView
from apps.storefront.models import Agreement, ShopSettings


class AgreementSerializer(RowSerializer):
    title = serializers.CharField(source="get_kind_display")
    version = serializers.IntegerField(source="edition")
    published_at = serializers.DateTimeField(source="created_at")

    class Meta:
        model = Agreement
        fields: tuple[str, ...] = ("id", "kind", "title", "version", "changes", "published_at")


class AgreementTextSerializer(AgreementSerializer):
    content = RichText()

    class Meta(AgreementSerializer.Meta):
        fields = (*AgreementSerializer.Meta.fields, "content")


class AgreementViewSet(PublicViewSet):
    """Every version of the terms and the privacy policy, newest first. `site` names the current ones."""

    queryset = Agreement.objects.order_by("-pk")
    filterset_fields = ("kind",)

    def get_serializer_class(self) -> type[AgreementSerializer]:
        return AgreementSerializer if self.action == "list" else AgreementTextSerializer


class ContactSerializer(serializers.Serializer):
    phone = serializers.CharField(source="service_phone")
    hours = serializers.CharField(source="service_hours")
    wechat_id = serializers.CharField()
    wechat_qr = serializers.CharField(help_text="A picture.")


class BankSerializer(serializers.Serializer):
    account_name = serializers.CharField(source="bank_account_name")
    bank_name = serializers.CharField()
    account_no = serializers.CharField(source="bank_account_no")


class LicenceSerializer(serializers.Serializer):
    name = serializers.CharField()
    number = serializers.CharField()
    image = serializers.CharField()
    last_day = serializers.CharField(help_text="Empty if it has no end.")
    has_expired = serializers.BooleanField()


def own_licence(shop: ShopSettings) -> dict[str, Any] | None:
    shown = {"name": shop.company_name, "number": shop.licence_no, "image": shop.licence_image}
    return {**shown, "last_day": "", "has_expired": False} if any(shown.values()) else None


class SiteSerializer(RowSerializer):
    name = serializers.CharField(source="__str__")
    contact = ContactSerializer(source="*")
    bank = serializers.SerializerMethodField(help_text="Where to send money for a top-up by hand.")
    licence = serializers.SerializerMethodField()
    agreements = serializers.SerializerMethodField(help_text="The current ones. Their text is at `agreements/{id}`.")
    is_demo = serializers.SerializerMethodField()

    class Meta:
        model = ShopSettings
        fields = ("name", "slogan", "logo", "colour", "contact", "bank", "icp_no", "licence", "agreements", "is_demo")

    @extend_schema_field(BankSerializer(allow_null=True))
    def get_bank(self, shop: ShopSettings) -> Any:
        return BankSerializer(shop).data if shop.bank_account_no else None

    @extend_schema_field(LicenceSerializer(allow_null=True))
    def get_licence(self, shop: ShopSettings) -> Any:
        return own_licence(shop)

    @extend_schema_field(AgreementSerializer(many=True))
    def get_agreements(self, shop: ShopSettings) -> Any:
        return AgreementSerializer(Agreement.current().defer("content"), many=True).data

    def get_is_demo(self, shop: ShopSettings) -> bool:
        return DemoClock.objects.exists()


class SiteView(PublicView):
    @extend_schema(responses=SiteSerializer)
    def get(self, request: Request) -> Response:
        """The shop's name, logo, contact, ICP number and agreements. What is not set is empty or null."""
        return Response(SiteSerializer(ShopSettings.load()).data)
