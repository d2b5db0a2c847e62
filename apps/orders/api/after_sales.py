from typing import Any

import django_filters
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request

from apps.attachments.evidence.binding import MAX_PER_RECORD, bound_to, evidence_of
from apps.attachments.evidence.models import Evidence
from apps.attachments.evidence.views import stored_evidence
from apps.attachments.uploads import Upload, read_upload
from apps.catalog.lot_labels import lot_field
from apps.core.api.filters import IdFilter
from apps.core.api.lists import ListInput
from apps.core.api.serializers import Id, Money, RowSerializer, Units
from apps.core.api.views import BuyerViewSet, IsBuyer, endpoint
from apps.core.commands.forms import REMARK_LENGTH
from apps.core.scopes.filter import scoped
from apps.core.types.ids import ID_PATTERN
from apps.core.types.money import FEN
from apps.orders import commands
from apps.orders.api.serializers import GoodsSerializer
from apps.orders.asking import freight_alone, most_amount
from apps.orders.commands.appeals import can_appeal
from apps.orders.models import AfterSale, AfterSaleLine, Order
from apps.orders.policies import refunds_of
from apps.orders.pricing import MAX_LINES


class UnitsToRefundSerializer(serializers.Serializer):
    line_id = Id(label=_("product"))
    quantity = Units(min_value=1, required=False, label=_("Quantity"))
    amount = Money(
        min_value=FEN,
        required=False,
        label=_("Amount"),
        help_text="In place of `quantity`, for goods that the buyer keeps.",
    )

    def validate(self, entry: dict[str, Any]) -> dict[str, Any]:
        if ("quantity" in entry) == ("amount" in entry):
            raise serializers.ValidationError({"quantity": [_("Send either a quantity or an amount.")]})
        return entry


class RefundAskedSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(AfterSale.Kind.choices, label=_("Type"))
    lines = ListInput(
        label=_("product"),
        child=UnitsToRefundSerializer(),
        required=False,
        min_length=1,
        max_length=MAX_LINES,
        help_text="Leave it out for everything that is not yet refunded.",
    )
    freight_only = serializers.BooleanField(required=False, help_text="For the freight alone. Send no `lines`.")


class AfterSaleRequestSerializer(RefundAskedSerializer):
    reason = serializers.CharField(max_length=REMARK_LENGTH, label=_("Reason"))


class BuyerAfterSaleRequestSerializer(AfterSaleRequestSerializer):
    photos = ListInput(
        child=Id(),
        required=False,
        max_length=MAX_PER_RECORD,
        label=_("Photos"),
        help_text="Ids from the order's `refund-photos`.",
    )


class OrderRefundQuoteSerializer(serializers.Serializer):
    goods_amount = Money()
    freight_amount = Money()
    amount = Money()


class LineOptionsSerializer(serializers.Serializer):
    line_id = serializers.IntegerField()
    goods = GoodsSerializer()
    refundable_qty = Units()
    returnable_qty = Units(help_text="Those of them that can be sent back.")
    refundable_amount = Money(help_text="The most that can be asked for without units.")


class RefundOptionsSerializer(serializers.Serializer):
    lines = LineOptionsSerializer(many=True)
    freight_amount = Money(help_text="What a request for freight alone would bring.")


def refund_options(order: Order) -> dict[str, Any]:
    refunds = refunds_of(order)
    lines = [
        {
            "line_id": line.pk,
            "goods": line.sku_snapshot,
            "refundable_qty": units,
            "returnable_qty": refunds.units_with_buyer(order, line),
            "refundable_amount": most_amount(order, line),
        }
        for line in order.lines.all()
        if not refunds.by_amount and (units := refunds.units_to_refund(order, line))
    ]
    return {"lines": lines, "freight_amount": freight_alone(order)}


class PhotoUploadSerializer(serializers.Serializer):
    file = serializers.FileField(label=_("Picture"), help_text="JPEG, PNG or WebP, up to 10 MB.")

    def validate_file(self, file: Any) -> Upload:
        return read_upload(file)


class RefundPhotoSerializer(RowSerializer):
    class Meta:
        model = Evidence
        fields = ("id", "original_name")


class RefundedLotSerializer(serializers.Serializer):
    quantity = Units()
    lot = lot_field()


class AfterSaleLineSerializer(RowSerializer):
    line_id = serializers.IntegerField()
    goods = GoodsSerializer(source="line.sku_snapshot")
    lots = RefundedLotSerializer(many=True, help_text="Its units by lot.")
    lots_assumed = serializers.BooleanField(
        source="after_sale.lots_are_assumed", help_text="True for a return that has not been received."
    )

    class Meta:
        model = AfterSaleLine
        fields = ("line_id", "goods", "quantity", "lots", "lots_assumed", "goods_amount", "declined_amount")


class AfterSaleSerializer(RowSerializer):
    order_id = serializers.IntegerField()
    lines = AfterSaleLineSerializer(many=True)
    appeal_id = serializers.IntegerField(source="appeal.pk", allow_null=True, help_text="The request that appeals it.")
    can_appeal = serializers.SerializerMethodField(
        help_text="A merchant rejected it or approved less, and `appeal_ends_at` is to come."
    )
    declined_amount = Money(help_text="What was asked for but not approved, when a lower amount was.")

    class Meta:
        model = AfterSale
        fields: tuple[str, ...] = (
            "id",
            "after_sale_no",
            "order_id",
            "kind",
            "status",
            "reason",
            "lines",
            "goods_amount",
            "freight_amount",
            "amount",
            "review_remark",
            "return_address",
            "return_due_at",
            "carrier",
            "tracking_no",
            "created_at",
            "reviewed_at",
            "refunded_at",
            "version",
            "with_platform",
            "can_appeal",
            "appeal_ends_at",
            "appeal_id",
            "declined_amount",
        )

    def get_can_appeal(self, request: AfterSale) -> bool:
        return can_appeal(request)


class AfterSaleDetailSerializer(AfterSaleSerializer):
    photos = serializers.SerializerMethodField(help_text="Their ids. Read each from `refund-photos/{id}`.")

    class Meta(AfterSaleSerializer.Meta):
        fields = (*AfterSaleSerializer.Meta.fields, "photos")

    def get_photos(self, request: AfterSale) -> list[int]:
        return list(evidence_of(request).values_list("pk", flat=True))


class AfterSaleFilter(django_filters.FilterSet):
    order_id = IdFilter()

    class Meta:
        model = AfterSale
        fields = ("order_id", "status")


class AfterSaleViewSet(BuyerViewSet):
    """Refund requests. Open one on its order."""

    queryset = (
        AfterSale.objects.select_related("appeal").prefetch_related("lines__line", "lines__lots__lot").order_by("-pk")
    )
    filterset_class = AfterSaleFilter

    send_back = endpoint("send_back", commands.send_goods_back, AfterSaleDetailSerializer)
    withdraw = endpoint("withdraw", commands.withdraw_after_sale, AfterSaleDetailSerializer)
    appeal = endpoint("appeal", commands.appeal, AfterSaleDetailSerializer)

    def get_serializer_class(self) -> type[AfterSaleSerializer]:
        return AfterSaleSerializer if self.action == "list" else AfterSaleDetailSerializer


class RefundPhotoViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """A photo on one of your refund requests."""

    queryset = Evidence.objects.none()
    permission_classes = (IsBuyer,)
    lookup_value_regex = ID_PATTERN

    def get_queryset(self) -> Any:
        return bound_to(AfterSale, scoped(self.request.user, AfterSale.objects.all()).values("pk"))

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Any:
        return stored_evidence(request, self.get_object())
