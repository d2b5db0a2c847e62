"""The warehouses and locations that an inspector's screen offers."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from apps.core.scopes.filter import scoped
from apps.places.models import PlaceStatus


class PlaceChoiceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


def open_places(user: Any, places: QuerySet) -> QuerySet:
    """Those that a command's form will accept from this person."""
    return scoped(user, places.filter(status=PlaceStatus.ENABLED)).order_by("pk")
