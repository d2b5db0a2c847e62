from typing import Any

from rest_framework import serializers

from apps.core.types import phone_numbers
from apps.places.address_text import whole_address
from apps.places.pickup_points import hours
from apps.places.regions import full_name


class PeriodSerializer(serializers.Serializer):
    weekday = serializers.IntegerField(help_text="Monday is 1.")
    opens = serializers.CharField()
    closes = serializers.CharField()


class PickupPointSerializer(serializers.Serializer):
    """What buyers may know of `PickupPoint.describe()`."""

    id = serializers.IntegerField()
    name = serializers.CharField()
    region = serializers.SerializerMethodField()
    public_address = serializers.CharField()
    address = serializers.SerializerMethodField(help_text="`region` and `public_address`, without saying either twice.")
    business_hours = PeriodSerializer(many=True)
    business_hours_text = serializers.SerializerMethodField()
    contact_name = serializers.SerializerMethodField(help_text="Masked.")
    contact_phone = serializers.SerializerMethodField(help_text="Masked.")
    longitude = serializers.DecimalField(10, 7)
    latitude = serializers.DecimalField(10, 7)
    coordinate_system = serializers.CharField()

    def get_region(self, point: dict[str, Any]) -> str:
        return full_name(point["district_code"])

    def get_address(self, point: dict[str, Any]) -> str:
        return whole_address(point["district_code"], point["public_address"])

    def get_business_hours_text(self, point: dict[str, Any]) -> str:
        return hours.describe(point["business_hours"])

    def get_contact_name(self, point: dict[str, Any]) -> str:
        return masked_name(point["contact_name"])

    def get_contact_phone(self, point: dict[str, Any]) -> str:
        return phone_numbers.masked(point["contact_phone"])


def masked_name(name: str) -> str:
    return f"{name[:1]}**"
