"""The OpenAPI document. A view declares its own replies; those that follow from how it is guarded are added here."""

from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated

from apps.core.api.filters import MAX_VALUES
from apps.core.api.serializers import ErrorSerializer
from apps.core.api.sizes import most_bytes
from apps.core.types.ids import ID_PATTERN

MEANINGS = {
    "400": _("The input is not valid."),
    "401": _("The token or the credentials are missing or wrong."),
    "403": _("You do not have permission to do this."),
    "404": _("There is no such record, or it is outside your scope."),
    "409": _("A business rule refuses this. Nothing was changed."),
    "413": _("A request body may have at most %(limit)s bytes."),
    "415": _("The body has the wrong Content-Type."),
    "424": _("An outside service did not answer."),
    "429": _("Too many requests: one account or address may send %(rate)s."),
    "503": _("Maintenance or an outage. Send the same request again later."),
}
RETRY = {"Retry-After": {"schema": {"type": "integer", "minimum": 1}, "description": "Seconds."}}
HEADERS = {"401": {"WWW-Authenticate": {"schema": {"type": "string"}}}, "429": RETRY, "503": RETRY}
REPLAY = {"Idempotent-Replay": {"schema": {"type": "string", "enum": ["true"]}, "description": "On a repeated key."}}


class Schema(AutoSchema):
    def get_auth(self) -> list[Any]:
        """A route without permissions needs no token, though one that is sent must be good."""
        tokens = super().get_auth()
        return [*tokens, {}] if tokens and not self.view.get_permissions() else tokens

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        for parameter in operation.get("parameters", ()):
            if parameter["schema"].get("pattern") == f"^{ID_PATTERN}$":
                parameter["schema"] = {"type": "integer", "format": "int64", "minimum": 1}
            if parameter["schema"].get("type") == "array":
                parameter["schema"]["maxItems"] = MAX_VALUES
        replies = operation["responses"]
        if any(parameter["name"] == "Idempotency-Key" for parameter in operation.get("parameters", ())):
            replies[min(replies)]["headers"] = REPLAY
        content_type = next(iter(operation.get("requestBody", {}).get("content", ())), None)
        rate = next((getattr(throttle, "rate", "") for throttle in self.view.get_throttles()), "")
        limits = {"limit": most_bytes(content_type), "rate": rate}
        error = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
        for status in (replies.keys() | self._guards(operation)) & MEANINGS.keys():
            headers = {"headers": HEADERS[status]} if status in HEADERS else {}
            replies[status] = {"description": str(MEANINGS[status]) % limits, "content": error, **headers}
        return {**operation, "responses": dict(sorted(replies.items()))}

    def _guards(self, operation: dict[str, Any]) -> set[str]:
        parameters, writes = operation.get("parameters", ()), self.method != "GET"
        applies = {
            "400": writes or any(parameter["in"] == "query" for parameter in parameters),
            "401": self.view.authentication_classes,
            "403": any(type(permission) is not IsAuthenticated for permission in self.view.get_permissions()),
            # A body can name records too.
            "404": any(parameter["in"] == "path" or parameter["name"] == "page" for parameter in parameters)
            or (writes and self.view.authentication_classes),
            "413": writes,
            "415": writes,
            "429": self.view.get_throttles(),
        }
        return {"503", *(status for status, possible in applies.items() if possible)}


class Upload(OpenApiSerializerFieldExtension):
    """Files are only ever sent to us, and a FileField would be described as the link that it gives back."""

    target_class = serializers.FileField

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        described = {"description": str(self.target.help_text)} if self.target.help_text else {}
        return {"type": "string", "format": "binary", **described}
