"""A container's number is printed with spaces, typed with hyphens and scanned with neither."""

import re
from typing import Any

from django.db.models import F, Q, Value
from django.db.models.functions import Replace
from django.db.models.lookups import Exact

from apps.overseas.resources.codes import NewCodeField, normalize

# ISO 6346: the owner's three letters, U, and seven digits.
STANDARD = re.compile(r"[A-Z]{3}U[0-9]{7}")
SEPARATORS = " -_./#+"


def _bare(code: str) -> str:
    return "".join(sign for sign in normalize(code) if sign not in SEPARATORS)


def is_standard(code: str) -> bool:
    return bool(STANDARD.fullmatch(_bare(code)))


def tidy(code: str) -> str:
    """A standard number loses its separators. Any other, such as a lorry's plate, keeps them."""
    return _bare(code) if is_standard(code) else code


def numbered(code: str) -> Q:
    """The plans of this container, whichever separators either has."""
    stored: Any = F("container_no")
    for sign in SEPARATORS:
        stored = Replace(stored, Value(sign))
    return Q(Exact(stored, _bare(code)))


class ContainerField(NewCodeField):
    def to_python(self, value: Any) -> str:
        return tidy(super().to_python(value) or "")
