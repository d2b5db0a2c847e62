"""The deliveries of "my plot" and "my animal"."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import generics, serializers

from apps.core.api.serializers import RowSerializer
from apps.core.api.views import IsBuyer
from apps.core.scopes.filter import scoped
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.harvest.models import OutputBatch
from apps.farm.land.models import LandOrder
from apps.fulfillment.api import FulfillmentSerializer, with_details
from apps.fulfillment.models import Fulfillment


class HarvestSerializer(RowSerializer):
    class Meta:
        model = OutputBatch
        fields = ("output_no", "product_name", "spec", "quality_status", "produced_at", "expire_at")


class RightDeliverySerializer(FulfillmentSerializer):
    harvests = serializers.SerializerMethodField(help_text="Where the goods come from.")

    class Meta(FulfillmentSerializer.Meta):
        fields = (*FulfillmentSerializer.Meta.fields, "harvests")  # type: ignore[assignment]

    @extend_schema_field(HarvestSerializer(many=True))
    def get_harvests(self, row: Fulfillment) -> Any:
        batches = self.context["view"].batches
        return HarvestSerializer([batches[item.output_batch_id] for item in row.items.all()], many=True).data


class DeliveriesView(generics.ListAPIView):
    """The order's deliveries, newest first. Confirm an address, pay freight and sign for them under `fulfillments`."""

    permission_classes = (IsBuyer,)
    serializer_class = RightDeliverySerializer
    queryset = with_details(Fulfillment.objects.order_by("-pk")).prefetch_related("items")
    right_model: Any = None

    def get_queryset(self) -> QuerySet:
        right = generics.get_object_or_404(scoped(self.request.user, self.right_model.objects.all()), **self.kwargs)
        return super().get_queryset().filter(business_type=right.business_type, business_id=right.pk)

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset) or []
        self.batches = OutputBatch.objects.in_bulk({item.output_batch_id for row in page for item in row.items.all()})
        return page


urlpatterns = [
    path("land-orders/<int:id>/deliveries", DeliveriesView.as_view(right_model=LandOrder)),
    path("adoption-orders/<int:id>/deliveries", DeliveriesView.as_view(right_model=AdoptionOrder)),
]
