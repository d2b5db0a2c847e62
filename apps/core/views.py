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


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, errors.not_found())


def permission_denied(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, errors.forbidden())


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("Something went wrong on the server. Please try again later.")
    return refusal(request, errors.BusinessError("SERVER_ERROR", message, status=500))
