"""Loads on the PDA. The office plans them; the floor loads their orders and sends them off."""

from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework.serializers import DateField, DateTimeField, IntegerField, SerializerMethodField

from apps.core.api.camel import camel
from apps.core.api.serializers import Units
from apps.core.api.views import endpoint
from apps.overseas.inventory import commands, queries
from apps.overseas.inventory.api import serializers, shared
from apps.overseas.inventory.models import LoadPlan
from apps.overseas.resources.codes import normalize


class LoadSerializer(serializers.LoadHeadSerializer):
    warehouse_id = IntegerField()
    planned_on = DateField(allow_null=True)
    dispatched_at = DateTimeField(allow_null=True)


class LoadProgressSerializer(LoadSerializer):
    order_count = IntegerField()
    loaded_count = IntegerField()
    short_qty = Units(help_text="Of all its orders.")


class LoadDetailSerializer(LoadProgressSerializer):
    orders = SerializerMethodField()

    @extend_schema_field(serializers.OutboundSerializer(many=True))
    def get_orders(self, load: LoadPlan) -> Any:
        return serializers.OutboundSerializer(load.orders.select_related("customer").order_by("pk"), many=True).data


class LoadFilters(shared.DocumentFilters):
    code = django_filters.CharFilter(method="by_code", help_text="The load's number or its vehicle.")

    def by_code(self, rows: QuerySet, name: str, code: str) -> QuerySet:
        return rows.filter(Q(load_no=normalize(code)) | Q(vehicle__iexact=code) | Q(vehicle__iexact=normalize(code)))


class LoadViewSet(shared.DocumentViewSet):
    """Vehicles with the orders that are planned for them. Open loads have the status PLANNED."""

    queryset = queries.with_progress(LoadPlan.objects.order_by("pk"))
    serializer_class = LoadProgressSerializer
    detail_serializer = LoadDetailSerializer
    filterset_class = LoadFilters
    view_perm = "inventory.view_outboundorder"

    load_order = endpoint("load_order", commands.load_order, serializers.OutboundSerializer, spell=camel)
    depart = endpoint("depart", commands.dispatch_load, LoadSerializer, spell=camel)
