import sys

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.core import errors

# MySQL's codes for a server that is full, shutting down or out of reach, and for a connection that was cut.
DATABASE_AWAY = (1040, 1053, 1927, 2002, 2003, 2005, 2006, 2013, 2026, 2055, 4031)
RETRY_SECONDS = 5
HOMES = ("/admin/", "/merchant/", "/field/", "/pda/")


def refusal(request: HttpRequest, error: errors.BusinessError) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": error.code, "message": error.message}, status=error.status)
    home = next((root for root in HOMES if request.path.startswith(root)), "/shop/")
    return render(request, "core/notice.html", {"message": error.message, "home": home}, status=error.status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        message = _("A request body may have at most %(limit)s bytes.") % {
            "limit": settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        }
        return refusal(request, errors.BusinessError("BODY_TOO_LARGE", message, status=413))
    if isinstance(exception, TooManyFieldsSent):
        message = _("Give at most %(limit)s values.") % {"limit": settings.DATA_UPLOAD_MAX_NUMBER_FIELDS}
        return refusal(request, errors.invalid(message))
    if isinstance(exception, DisallowedHost):
        return refusal(request, errors.invalid(_("This host name is not in the ALLOWED_HOSTS setting.")))
    return refusal(request, errors.invalid(_("This request cannot be understood.")))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, errors.not_found())


def permission_denied(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, errors.forbidden())


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, OperationalError) and error.args[0] in DATABASE_AWAY:
        # It may have gone away during the commit, so this cannot say that nothing was changed.
        message = _("The database is unavailable for the moment. Please send the same request again shortly.")
        response = refusal(request, errors.BusinessError("DATABASE_UNAVAILABLE", message, status=503))
        response["Retry-After"] = RETRY_SECONDS
        return response
    message = _("Something went wrong on the server. Please try again later.")
    return refusal(request, errors.BusinessError("SERVER_ERROR", message, status=500))
