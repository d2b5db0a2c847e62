from collections.abc import Callable
from typing import Any

from django import forms
from django.db import models
from drf_spectacular.utils import extend_schema_field, inline_serializer
from rest_framework import serializers

from apps.core.api.lists import ListInput
from apps.core.types.fields import MAX_ID, UnitsField
from apps.core.types.money import MAX_UNITS


@extend_schema_field({"type": "string", "pattern": f"^[0-9]{{1,{len(str(MAX_UNITS))}}}$", "example": "1"})
class Units(serializers.IntegerField):
    """Whole units, written as a decimal string like every quantity."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "max_value": MAX_UNITS})

    def to_representation(self, value: int) -> Any:
        return str(value)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": 1, "max_value": MAX_ID, **options})


class Money(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_digits": 14, "decimal_places": 2, **options})


class RowSerializer(serializers.ModelSerializer):
    """Output. Subclasses list their fields by hand, so that a new column is never published by accident."""

    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        UnitsField: Units,
        models.EmailField: serializers.CharField,  # It may be empty, which the schema's `email` may not.
    }

    def get_fields(self) -> dict[str, Any]:
        """DRF forgets that a read-only choice may be empty, and the schema would then deny it."""
        fields = super().get_fields()
        for column in self.Meta.model._meta.fields:  # type: ignore[attr-defined]
            field = fields.get(column.name)
            if isinstance(field, serializers.ChoiceField) and column.get_default() == "":
                field.allow_blank = column.blank or column.has_default()
        return fields

    def get_extra_kwargs(self) -> dict[str, Any]:
        extra = super().get_extra_kwargs()
        return {name: {**extra.get(name, {}), "read_only": True} for name in self.Meta.fields}


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.JSONField(required=False)


def form_schema(
    name: str, form: type[forms.Form], spell: Callable[[str], str] = str, **extra: serializers.Field
) -> Any:
    """Describe a form to OpenAPI. The form itself validates."""
    fields = {spell(key): _describe(key, field) for key, field in form.base_fields.items()} | extra
    return inline_serializer(name, fields) if fields else None


def _describe(name: str, field: forms.Field) -> serializers.Field:
    options: dict[str, Any] = {"required": field.required, "help_text": field.help_text or field.label}
    if getattr(field, "takes_ids", False):
        return ListInput(child=serializers.IntegerField(min_value=1), max_length=field.max_items, **options)  # type: ignore[attr-defined]
    if isinstance(field, forms.ModelChoiceField):
        return serializers.IntegerField(**options)
    if isinstance(field, forms.ChoiceField):
        return serializers.ChoiceField(list(field.choices), **options)  # type: ignore[arg-type]
    if isinstance(field, forms.DecimalField):
        return serializers.DecimalField(field.max_digits, field.decimal_places, **options)
    if isinstance(field, forms.IntegerField):
        options |= {"min_value": field.min_value, "max_value": field.max_value}
        return Units(**options) if name.endswith(("quantity", "qty")) else serializers.IntegerField(**options)
    if isinstance(field, forms.DateTimeField):
        return serializers.DateTimeField(**options)
    if isinstance(field, forms.BooleanField):
        return serializers.BooleanField(**options)
    options |= {limit: getattr(field, limit, None) for limit in ("min_length", "max_length")}
    return serializers.CharField(**options)
