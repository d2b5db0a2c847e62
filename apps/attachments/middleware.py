from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from apps.core.errors import BusinessError
from apps.core.language import View
from apps.core.views import refusal

# Well above any one file's limit, so that a file a little too large gets its form's own message.
MAX_REQUEST_BYTES = 32 * 1024 * 1024


def limit_request_size(get_response: View) -> View:
    """Django would spool an upload of any size to disk before a form could refuse it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length[:20]) > MAX_REQUEST_BYTES:
            message = _("A request body may have at most %(limit)s bytes.") % {"limit": MAX_REQUEST_BYTES}
            return refusal(request, BusinessError("BODY_TOO_LARGE", message, status=413))
        return get_response(request)

    return middleware
