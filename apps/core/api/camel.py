"""The platform and PDA APIs spell their names in camelCase. The code behind them does not."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers


def camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


class CamelSerializer(serializers.Serializer):
    """Declare fields in snake_case; they are read and written in camelCase."""

    def __init_subclass__(cls) -> None:
        # Its name in the schema, apart from those of the buyers' API.
        area = "Overseas" if cls.__module__.startswith("apps.overseas") else "Platform"
        cls.Meta = type("Meta", (), {"ref_name": area + cls.__name__.removesuffix("Serializer")})  # type: ignore[attr-defined]

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name, field in fields.items():
            if field.source is None and camel(name) != name:
                field.source = name
        return {camel(name): field for name, field in fields.items()}


class StrictSerializer(CamelSerializer):
    """Refuses a name that it does not know: a misspelt optional field would otherwise be lost without a word."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            message = _("There is no such field. These are known: %(names)s.") % {"names": ", ".join(self.fields)}
            raise serializers.ValidationError({name: [message] for name in unknown})
        return super().to_internal_value(data)
