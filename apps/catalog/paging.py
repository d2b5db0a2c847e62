from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request

from apps.core.api.pagination import Pages
from apps.core.large_tables import count_up_to


class _ThroughPage(Paginator):
    """It counts one row past the page, which tells whether there is a next."""

    def __init__(self, rows: QuerySet, per_page: int, *, number: int) -> None:
        super().__init__(rows, per_page)
        self.count = count_up_to(rows, min(number * per_page, 2**31))


class ProductPages(Pages):
    """What is in stock depends on the clock, so no total is stored, and an exact count looks at every product."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        try:
            is_exact = serializers.BooleanField().run_validation(request.query_params.get("count") or True)
        except serializers.ValidationError as error:
            raise serializers.ValidationError({"count": error.detail}) from None
        if not is_exact:
            through_page: Any = partial(_ThroughPage, number=self.get_page_number(request, None))
            self.django_paginator_class = through_page
        return super().paginate_queryset(queryset, request, view)

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        count = {
            "name": "count",
            "in": "query",
            "required": False,
            "description": "With `false`, `count` stops one product past this page, and the reply comes sooner.",
            "schema": {"type": "boolean", "default": True},
        }
        return [*super().get_schema_operation_parameters(view), count]
