from collections.abc import Iterator
from typing import Any

from django.http import Http404
from rest_framework.exceptions import APIException, Throttled, ValidationError
from rest_framework.response import Response

from apps.core import errors
from apps.core.api.lists import MAX_PROBLEMS
from apps.core.api.rates import too_many


def describe(problems: Any, path: str = "") -> Iterator[str]:
    """Flatten nested field errors to lines such as `lines.0.quantity: ...`."""
    if isinstance(problems, str):
        yield f"{path}: {problems}" if path else problems
        return
    for key, inner in problems.items() if isinstance(problems, dict) else enumerate(problems):
        anonymous = (isinstance(inner, str) and isinstance(key, int)) or key in ("__all__", "non_field_errors")
        yield from describe(inner, path if anonymous else f"{path}.{key}".lstrip("."))


def _brief(problems: Any) -> Any:
    if isinstance(problems, dict):
        return {key: _brief(inner) for key, inner in problems.items()}
    return errors.shortened(problems) if isinstance(problems, str) else list(map(_brief, problems[:MAX_PROBLEMS]))


def handle_exception(error: Exception, context: Any) -> Response | None:
    headers = {}
    if isinstance(error, APIException) and error.status_code in (401, 403):
        try:  # DRF counts only the requests that it lets in.
            context["view"].check_throttles(context["request"])
        except Throttled as throttled:
            error = throttled
    if isinstance(error, Throttled):
        seconds = error.wait  # type: ignore[attr-defined]
        error, headers = too_many(seconds), {"Retry-After": str(seconds)}
    elif isinstance(error, Http404):
        error = errors.not_found()
    elif isinstance(error, ValidationError):
        problems = _brief(error.detail)
        error = errors.invalid(" ".join(describe(problems)), problems)
    elif isinstance(error, APIException):
        if challenge := getattr(error, "auth_header", None):
            headers["WWW-Authenticate"] = challenge
        error = errors.BusinessError(error.default_code.upper(), str(error.detail), status=error.status_code)
    if not isinstance(error, errors.BusinessError):
        return None
    details = {} if error.details is None else {"details": error.details}
    return Response({"code": error.code, "message": error.message, **details}, error.status, headers=headers)
