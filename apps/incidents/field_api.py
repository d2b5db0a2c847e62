from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.text import capfirst
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.service.field_api import FieldViewSet
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import documented, respond, routes
from apps.core.scopes.filter import scoped
from apps.core.types.ids import ID_PATTERN
from apps.farm.production.serializers import TermSerializer
from apps.incidents.commands import REPORT_ON
from apps.incidents.forms import REPORT
from apps.incidents.models import INCIDENT_TYPES, Incident
from apps.incidents.subjects import IN_THE_FIELD

ROWS_OF_A_KIND = 100


class FieldIncidentSerializer(RowSerializer):
    event_type = TermSerializer()
    status_label = serializers.CharField(source="get_status_display")

    class Meta:
        model = Incident
        fields = (
            "id",
            "event_no",
            "event_type",
            "target_name",
            "reason",
            "occurred_at",
            "closing_remark",
            "status",
            "status_label",
        )


class IncidentSubjectSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    scope_object_id = serializers.IntegerField(help_text="Upload its photos for this id.")


class IncidentSubjectsSerializer(serializers.Serializer):
    kind = serializers.CharField()
    title = serializers.CharField()
    scope_object_type = serializers.CharField()
    rows = IncidentSubjectSerializer(many=True)
    more = serializers.BooleanField(help_text="There are more than these 100: use `search`.")


class SubjectViewSet(FieldViewSet):
    queryset = Incident.objects.none()
    view_perm = REPORT
    pagination_class = None
    filter_backends = ()

    @extend_schema(parameters=[OpenApiParameter("search")], responses=IncidentSubjectsSerializer(many=True))
    def list(self, request: Request) -> Response:
        """What you can report an incident on, by kind. A search also finds records that are finished."""
        text = serializers.CharField(max_length=64, allow_blank=True).run_validation(request.GET.get("search", ""))
        groups = []
        for kind, subject in IN_THE_FIELD.items():
            found = list(scoped(request.user, subject.matching(text), perm=REPORT)[: ROWS_OF_A_KIND + 1])
            rows = [
                {"id": row.pk, "name": str(row), "scope_object_id": subject.photographed(row).pk}
                for row in found[:ROWS_OF_A_KIND]
            ]
            about = {"kind": kind, "title": capfirst(subject.model._meta.verbose_name)}
            groups.append(
                {**about, "scope_object_type": subject.scope_type, "rows": rows, "more": len(found) > len(rows)}
            )
        return Response(IncidentSubjectsSerializer([group for group in groups if group["rows"]], many=True).data)

    @extend_schema(
        parameters=[
            OpenApiParameter("kind", str, "path", enum=[*IN_THE_FIELD]),
            OpenApiParameter("row_id", int, "path"),
        ]
    )
    @documented(REPORT_ON["animal"], FieldIncidentSerializer, status=201)
    @action(["post"], detail=False, url_path=rf"(?P<kind>[a-z_]+)/(?P<row_id>{ID_PATTERN})/report")
    def report(self, request: Request, kind: str, row_id: str) -> Response:
        rows: Any = IN_THE_FIELD[kind].model.objects.all() if kind in IN_THE_FIELD else self.queryset
        target = get_object_or_404(scoped(request.user, rows, perm=REPORT), pk=row_id)
        return respond(request, REPORT_ON[kind], target, FieldIncidentSerializer, status=201)


class IncidentViewSet(mixins.ListModelMixin, FieldViewSet):
    """The incidents that you reported, newest first."""

    queryset = Incident.objects.select_related("event_type").order_by("-pk")
    serializer_class = FieldIncidentSerializer
    view_perm = REPORT

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return queryset.filter(reported_by_id=self.request.user.pk)


class IncidentTypeViewSet(mixins.ListModelMixin, FieldViewSet):
    """What a report's `event_type` may be."""

    serializer_class = TermSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet:
        return INCIDENT_TYPES.offered()


urlpatterns = routes(
    {"incident-subjects": SubjectViewSet, "incident-types": IncidentTypeViewSet, "incidents": IncidentViewSet}
)
