from typing import Any

from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request


def _number(request: Request, name: str, default: int, most: int | None = None) -> int:
    """A client that asked for more than it can get must not take a full page for the last one."""
    field = serializers.IntegerField(min_value=1, max_value=most)  # type: ignore[arg-type]
    try:
        return field.run_validation(request.query_params.get(name) or default)
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from None


class Pages(PageNumberPagination):
    page_size: int = 20
    page_size_query_param: str = "page_size"
    max_page_size = 100

    def get_page_size(self, request: Request) -> int:
        return _number(request, self.page_size_query_param, self.page_size, self.max_page_size)

    def get_page_number(self, request: Request, paginator: Any) -> int:
        return _number(request, self.page_query_param, 1)

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        page, size = super().get_schema_operation_parameters(view)
        page["schema"] |= {"minimum": 1, "default": 1}
        size["schema"] |= {"minimum": 1, "maximum": self.max_page_size, "default": self.page_size}
        return [page, size]

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {
            "count": {"type": "integer", "minimum": 0},
            "next": link,
            "previous": {**link},
            "results": {**schema, "maxItems": self.max_page_size},
        }
        return {"type": "object", "required": list(properties), "properties": properties}


class CamelPages(Pages):
    page_size_query_param = "pageSize"
