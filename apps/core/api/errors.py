from collections.abc import Iterator
from typing import Any

from django.http import Http404
from rest_framework.exceptions import APIException, ValidationError
from rest_framework.response import Response

from apps.core import errors


def describe(problems: Any, path: str = "") -> Iterator[str]:
    """Flatten nested field errors to lines such as `lines.0.quantity: ...`."""
    if isinstance(problems, str):
        yield f"{path}: {problems}" if path else problems
        return
    for key, inner in problems.items() if isinstance(problems, dict) else enumerate(problems):
        anonymous = (isinstance(inner, str) and isinstance(key, int)) or key in ("__all__", "non_field_errors")
        yield from describe(inner, path if anonymous else f"{path}.{key}".lstrip("."))


def handle_exception(error: Exception, context: Any) -> Response | None:
    headers = {}
    if isinstance(error, Http404):
        error = errors.not_found()
    elif isinstance(error, ValidationError):
        error = errors.invalid(" ".join(describe(error.detail)), error.detail)
    elif isinstance(error, APIException):
        if challenge := getattr(error, "auth_header", None):
            headers["WWW-Authenticate"] = challenge
        if wait := getattr(error, "wait", None):
            headers["Retry-After"] = str(int(wait))
        error = errors.BusinessError(error.default_code.upper(), str(error.detail), status=error.status_code)
    if not isinstance(error, errors.BusinessError):
        return None
    details = {} if error.details is None else {"details": error.details}
    return Response({"code": error.code, "message": error.message, **details}, error.status, headers=headers)
