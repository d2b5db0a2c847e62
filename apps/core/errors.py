from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

PROBLEM_LENGTH = 500


class BusinessError(Exception):
    """A refusal: a form message in the admin, a 4xx reply in the API. Nothing was written."""

    def __init__(self, code: str, message: StrOrPromise, *, status: int = 409, details: Any = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = str(message)
        self.status = status
        self.details = details

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def invalid(message: StrOrPromise, details: Any = None) -> BusinessError:
    return BusinessError("INVALID_INPUT", message, status=400, details=details)


def shortened(problem: str) -> str:
    """For one that may quote what was sent."""
    return problem if len(problem) <= PROBLEM_LENGTH else f"{problem[: PROBLEM_LENGTH - 100]}…{problem[-99:]}"


def forbidden() -> BusinessError:
    return BusinessError("PERMISSION_DENIED", _("You do not have permission to do this."), status=403)


def not_found() -> BusinessError:
    return BusinessError("NOT_FOUND", _("There is no such record, or it is outside your scope."), status=404)


def version_conflict() -> BusinessError:
    return BusinessError("VERSION_CONFLICT", _("This record changed after you opened it. Reload it and try again."))


def illegal_state(row: Any, field: str = "status") -> BusinessError:
    label = getattr(row, f"get_{field}_display", None)
    if label is None:
        return BusinessError("ILLEGAL_STATE", _("This cannot be done to %(row)s now.") % {"row": row})
    message = _("This cannot be done to %(row)s now: its status is “%(status)s”.")
    return BusinessError("ILLEGAL_STATE", message % {"row": row, "status": label()})


@contextmanager
def unless_taken(refusal: BusinessError) -> Iterator[None]:
    """Around a write that a unique key may stop. Looking first would let two requests through at once."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise refusal from None
