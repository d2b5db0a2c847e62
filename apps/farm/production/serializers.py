"""Output that the buyer API and the field API share."""

from rest_framework import serializers


class TermSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField(source="__str__")


class MaterialUsedSerializer(serializers.Serializer):
    name = serializers.CharField()
    quantity = serializers.CharField()
    unit = serializers.CharField()
