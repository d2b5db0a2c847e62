"""How large a request's body may be, on every route."""

from io import BytesIO
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.api.rates import FOR_STAFF
from apps.core.language import View
from apps.core.views import refusal

# Well above any one file's limit, so that a file a little too large gets its form's own message.
MAX_UPLOAD_BYTES = 32 * 1024 * 1024
# More would not fit in the 1,000 fields that Django takes from a form.
MAX_FORM_ROWS = 200


def most_bytes(content_type: str | None) -> int:
    return MAX_UPLOAD_BYTES if content_type == "multipart/form-data" else settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def _read_chunks(request: Any, limit: int) -> None:
    """Django takes a body without a length for an empty one, so a command would run with its defaults."""
    if not request.META.get("wsgi.input_terminated"):
        raise errors.BusinessError("LENGTH_REQUIRED", _("Send a Content-Length header."), status=411)
    try:
        body = request.META["wsgi.input"].read(limit + 1)
    except OSError:
        raise errors.invalid(_("This request cannot be understood.")) from None
    request.META["CONTENT_LENGTH"], request._stream = str(len(body)), BytesIO(body)


def _require_size(request: HttpRequest) -> None:
    limit = most_bytes(request.content_type)
    if "HTTP_TRANSFER_ENCODING" in request.META:
        _read_chunks(request, limit)
    length = str(request.META.get("CONTENT_LENGTH", ""))
    if length.isdecimal() and int(length[:20]) > limit:
        message = _("A request body may have at most %(limit)s bytes.") % {"limit": limit}
        raise errors.BusinessError("BODY_TOO_LARGE", message, status=413)


def limit_body_size(get_response: View) -> View:
    """Django would spool an upload of any size to disk before a form could refuse it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            _require_size(request)
        except errors.BusinessError as error:
            return refusal(request, error)
        return get_response(request)

    return middleware


class LimitFormRows(MiddlewareMixin):
    """A table in a form says how many rows it has. Django would build, check and draw 2,000 on its word."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        if request.method == "POST" and request.path.startswith(FOR_STAFF):
            for name in request.POST:
                if name.endswith("-TOTAL_FORMS") and not _is_few(request.POST[name]):
                    message = _("A table in a form may have at most %(limit)s rows.") % {"limit": MAX_FORM_ROWS}
                    return refusal(request, errors.invalid(message))
        return None


def _is_few(count: Any) -> bool:
    return count.isdecimal() and int(count[:20]) <= MAX_FORM_ROWS and len(count) < 20
