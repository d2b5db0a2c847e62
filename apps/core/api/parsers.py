import json
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from apps.core.errors import BusinessError


class LimitedJSONParser(JSONParser):
    """Accepts one JSON object of limited size, whose text the database can store."""

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> dict[str, Any]:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(parser_context["request"].headers.get("Content-Length") or 0) > limit:
            message = _("A request body may have at most %(limit)s bytes.") % {"limit": limit}
            raise BusinessError("BODY_TOO_LARGE", message, status=413)
        try:
            data = super().parse(stream, media_type, parser_context)
            json.dumps(data, ensure_ascii=False).encode()
        except (RecursionError, UnicodeError):
            raise ParseError(_("The body is nested too deeply, or is not valid Unicode.")) from None
        if not isinstance(data, dict):
            raise ParseError(_("The body must be a JSON object."))
        return data
