from typing import Any

import django_filters
from django import forms
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext as _
from django_filters.fields import BaseCSVField
from django_filters.rest_framework import DjangoFilterBackend, FilterSet
from drf_spectacular.utils import extend_schema_field
from rest_framework.exceptions import ValidationError

from apps.core.search_words import validate_words
from apps.core.types.fields import MAX_ID

MAX_VALUES = 20


@extend_schema_field({"type": "integer", "format": "int64", "minimum": 1, "maximum": MAX_ID})
class IdFilter(django_filters.Filter):
    """The row is not looked up, so an id that is someone else's and one that is nobody's get the same empty list."""

    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=1, max_value=MAX_ID, **options)


class WordsFilter(django_filters.CharFilter):
    """Every word must be in one of the columns, which may lie across relations."""

    def __init__(self, *columns: str, **options: Any) -> None:
        super().__init__(max_length=50, validators=[validate_words], **options)
        self.columns = columns

    def filter(self, rows: models.QuerySet, text: str) -> models.QuerySet:
        for word in dict.fromkeys((text or "").split()):
            anywhere = Q(*((f"{column}__icontains", word) for column in self.columns), _connector=Q.OR)
            rows = rows.filter(pk__in=rows.model._base_manager.filter(anywhere).values("pk"))
        return rows


class _ValuesField(BaseCSVField):
    def clean(self, value: Any) -> Any:
        if value and len(value) > MAX_VALUES:
            raise forms.ValidationError(_("Give at most %(limit)s values."), "max_length", {"limit": MAX_VALUES})
        return super().clean(value)


class AnyOfFilter(django_filters.BaseInFilter, django_filters.CharFilter):
    """Some of a column's choices, separated by commas."""

    base_field_class = _ValuesField

    def filter(self, rows: models.QuerySet, values: Any) -> models.QuerySet:
        column: Any = rows.model._meta.get_field(self.field_name)
        known = [code for code, _label in column.choices]
        if set(values or ()) - {"", *known}:
            message = _("Write one of these: %(choices)s.") % {"choices": ", ".join(known)}
            raise ValidationError({self.field_name: [message]})
        return super().filter(rows, values)


class Filters(FilterSet):
    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> Any:
        is_id = isinstance(field, models.ForeignKey | models.BigIntegerField)
        return (IdFilter, {}) if is_id else super().filter_for_lookup(field, lookup_type)


class FilterBackend(DjangoFilterBackend):
    filterset_base = Filters
