from collections.abc import Iterator
from typing import Any

from django.http import Http404
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from rest_framework.exceptions import APIException, Throttled, ValidationError
from rest_framework.response import Response

from apps.core import errors
from apps.core.api.lists import MAX_PROBLEMS
from apps.core.api.rates import too_many

FOR_BUYERS = "/api/v1/"
WHOLE = ("__all__", "non_field_errors")


def describe(problems: Any, path: str = "") -> Iterator[str]:
    """Flatten nested field errors to lines such as `lines.0.quantity: ...`."""
    if isinstance(problems, str):
        yield f"{path}: {problems}" if path else problems
        return
    for key, inner in problems.items() if isinstance(problems, dict) else enumerate(problems):
        anonymous = (isinstance(inner, str) and isinstance(key, int)) or key in WHOLE
        yield from describe(inner, path if anonymous else f"{path}.{key}".lstrip("."))


def _labelled(problems: Any, fields: Any, name: str = "", label: Any = None) -> Iterator[str]:
    """For a buyer: each problem under the label of the innermost field that has one. Only programs send the others."""
    if isinstance(problems, str):
        title = label or name
        yield _("%(field)s: %(problem)s") % {"field": title, "problem": problems} if title else problems
        return
    for key, inner in problems.items() if isinstance(problems, dict) else enumerate(problems):
        if isinstance(key, int) or key in WHOLE:
            yield from _labelled(inner, fields, name, label)
            continue
        field: Any = fields.get(key)
        own = capfirst(field.label) if isinstance(getattr(field, "label", None), Promise) else None
        yield from _labelled(inner, getattr(getattr(field, "child", field), "fields", {}), key, own or label)


def _in_words(error: ValidationError, problems: Any, path: str) -> str:
    if not path.startswith(FOR_BUYERS):
        return " ".join(describe(problems))
    source = getattr(error, "form", None) or getattr(error.detail, "serializer", None)
    return " ".join(dict.fromkeys(_labelled(problems, getattr(source, "fields", {}))))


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
        error = errors.invalid(_in_words(error, problems, context["request"].path), problems)
    elif isinstance(error, APIException):
        if challenge := getattr(error, "auth_header", None):
            headers["WWW-Authenticate"] = challenge
        error = errors.BusinessError(error.default_code.upper(), str(error.detail), status=error.status_code)
    if not isinstance(error, errors.BusinessError):
        return None
    details = {} if error.details is None else {"details": error.details}
    return Response({"code": error.code, "message": error.message, **details}, error.status, headers=headers)
