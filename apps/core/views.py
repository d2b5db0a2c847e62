from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.core import errors


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


def refusal(request: HttpRequest, error: errors.BusinessError) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": error.code, "message": error.message}, status=error.status)
    return render(request, "core/notice.html", {"message": error.message}, status=error.status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        message = _("A request body may have at most %(limit)s bytes.") % {
            "limit": settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        }
        return refusal(request, errors.BusinessError("BODY_TOO_LARGE", message, status=413))
    if isinstance(exception, DisallowedHost):
        return refusal(request, errors.invalid(_("This host name is not in the ALLOWED_HOSTS setting.")))
    return refusal(request, errors.invalid(_("This request cannot be understood.")))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, errors.not_found())


def permission_denied(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, errors.forbidden())


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("Something went wrong on the server. Please try again later.")
    return refusal(request, errors.BusinessError("SERVER_ERROR", message, status=500))
