from typing import Any

import django_filters
from django import forms
from django.db import models
from django_filters.rest_framework import DjangoFilterBackend, FilterSet
from drf_spectacular.utils import extend_schema_field

from apps.core.types.fields import MAX_ID


@extend_schema_field({"type": "integer", "format": "int64", "minimum": 1, "maximum": MAX_ID})
class IdFilter(django_filters.Filter):
    """The row is not looked up, so an id that is someone else's and one that is nobody's get the same empty list."""

    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=1, max_value=MAX_ID, **options)


class Filters(FilterSet):
    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> Any:
        is_id = isinstance(field, models.ForeignKey | models.BigIntegerField)
        return (IdFilter, {}) if is_id else super().filter_for_lookup(field, lookup_type)


class FilterBackend(DjangoFilterBackend):
    filterset_base = Filters
