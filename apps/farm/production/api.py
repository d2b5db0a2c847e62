"""The published timeline of "my plot" and "my animal"."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import re_path
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.attachments.ranges import ranged_response
from apps.attachments.sizes import sized_response
from apps.attachments.views import open_stored
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import IsBuyer
from apps.core.scopes.filter import scoped
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.land.models import LandOrder
from apps.farm.production import timeline
from apps.farm.production.models import ProductionBatch, RightLink
from apps.farm.production.serializers import MaterialUsedSerializer, TermSerializer


class NamedCodeSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()


class PublishedRecordSerializer(serializers.Serializer):
    event_no = serializers.CharField()
    version_no = serializers.IntegerField()
    production_batch = serializers.IntegerField()
    animal_asset = serializers.IntegerField(allow_null=True)
    event_type = NamedCodeSerializer()
    occurred_at = serializers.DateTimeField()
    published_at = serializers.DateTimeField()
    content = serializers.CharField()
    materials = MaterialUsedSerializer(many=True)
    photos = serializers.ListField(child=serializers.CharField(), help_text="Paths on this site. They need no token.")
    videos = serializers.ListField(child=serializers.CharField(), help_text="Likewise. They answer a `Range` header.")
    share_key = serializers.CharField(help_text="For `share/diary/{key}`.")


class ServingBatchSerializer(RowSerializer):
    current_stage = TermSerializer(allow_null=True)

    class Meta:
        model = ProductionBatch
        fields = (
            "id",
            "batch_no",
            "name",
            "production_type",
            "product_name",
            "current_stage",
            "status",
            "plan_start_at",
            "plan_end_at",
            "actual_start_at",
            "actual_end_at",
        )


class RightView(generics.GenericAPIView):
    """`queryset` is the kind of right."""

    permission_classes = (IsBuyer,)
    filter_backends = ()

    def get_queryset(self) -> Any:
        return scoped(self.request.user, super().get_queryset())


class TimelineView(RightView):
    serializer_class = PublishedRecordSerializer

    @extend_schema(responses={200: PublishedRecordSerializer(many=True)})
    def get(self, request: Request, pk: str) -> Response:
        """The published field records of your plot or animal, newest first."""
        page = self.paginate_queryset(timeline.timeline_of(self.get_object())) or []
        shown = zip(timeline.present(page), page, strict=True)
        entries = [{**entry, "share_key": timeline.share_key(event)} for entry, event in shown]
        return self.get_paginated_response(PublishedRecordSerializer(entries, many=True).data)


class BatchesView(RightView):
    serializer_class = ServingBatchSerializer
    pagination_class = None

    @extend_schema(responses={200: ServingBatchSerializer(many=True)})
    def get(self, request: Request, pk: str) -> Response:
        """The production batches that serve your plot or animal, with their stage."""
        links = RightLink.live() & self.get_object().production_links.all()
        batches = ProductionBatch.objects.filter(pk__in=links.values("production_batch")).select_related(
            "current_stage"
        )
        return Response(ServingBatchSerializer(batches.order_by("plan_start_at", "pk"), many=True).data)


@require_safe
def field_file(request: HttpRequest, number: str) -> HttpResponseBase:
    """A photo or video. Cached only briefly, so that withdrawing a record takes it down."""
    versions = timeline.published().order_by().values("published_version")
    file = get_object_or_404(timeline.public_files(versions), attachment_no=number)
    cache = "private, max-age=300"
    if file.is_photo and "w" in request.GET:
        return sized_response(request, file.storage_path, cache=cache)
    return ranged_response(
        request,
        open_stored(file.storage_path),
        content_type=file.mime_type,
        filename=f"{number}.{file.file_ext}",
        cache=cache,
    )


urlpatterns = [
    re_path(r"^field-photos/(?P<number>[0-9A-Z]{1,32})\Z", field_file, name="field-photo"),
    *(
        re_path(rf"^{prefix}/(?P<pk>[0-9]{{1,18}})/{name}$", view.as_view(queryset=model.objects.all()))
        for prefix, model in (("land-orders", LandOrder), ("adoption-orders", AdoptionOrder))
        for name, view in (("timeline", TimelineView), ("production-batches", BatchesView))
    ),
]
