from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.service.field_api import FieldViewSet
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup import commands
from apps.cloud.purchases.pickup.commands.handover import require_collectable
from apps.cloud.purchases.pickup.forms import VoucherForm
from apps.cloud.purchases.pickup.serializers import PICKUPS, PickupSerializer
from apps.cloud.purchases.pickup.vouchers import voucher_hashes
from apps.core import clock, errors
from apps.core.api.serializers import form_schema
from apps.core.api.views import endpoint, read_form, routes
from apps.core.errors import BusinessError
from apps.places.pickup_points.serializers import masked_name


class DeskPickupSerializer(PickupSerializer):
    buyer_name = serializers.SerializerMethodField(help_text="Masked.")

    class Meta(PickupSerializer.Meta):
        fields = (*PickupSerializer.Meta.fields, "buyer_name")

    def get_buyer_name(self, pickup: Pickup) -> str:
        return masked_name(pickup.user.name or pickup.user.username)


class ScannedPickupSerializer(DeskPickupSerializer):
    refusal = serializers.SerializerMethodField(help_text="Why nothing can be handed over now, or null.")

    class Meta(DeskPickupSerializer.Meta):
        fields = (*DeskPickupSerializer.Meta.fields, "refusal")

    def get_refusal(self, pickup: Pickup) -> str | None:
        try:
            require_collectable(pickup, clock.now())
        except BusinessError as error:
            return error.message
        return None


class PickupViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, FieldViewSet):
    """The pickups at the points where this person works."""

    queryset = PICKUPS.select_related("user")
    serializer_class = DeskPickupSerializer
    filterset_fields = ("status",)
    view_perm = "purchases.view_pickup"

    verify = endpoint("verify", commands.verify_pickup, DeskPickupSerializer)

    @extend_schema(request=form_schema("VoucherRequest", VoucherForm), responses={200: ScannedPickupSerializer})
    @action(["post"], detail=False)
    def lookup(self, request: Request) -> Response:
        """What a voucher is for. Nothing changes; it is a POST to keep the code out of access logs."""
        if not request.user.has_perm(self.view_perm):
            raise errors.forbidden()
        code = read_form(request, VoucherForm)["voucher_code"]
        if pickup := self.get_queryset().filter(voucher_code_hash__in=voucher_hashes(code)).first():
            return Response(ScannedPickupSerializer(pickup).data)
        message = _("No such voucher here. It may be mistyped, replaced, or for another pickup point.")
        raise BusinessError("VOUCHER_INVALID", message, status=404)


urlpatterns = routes({"pickups": PickupViewSet})
