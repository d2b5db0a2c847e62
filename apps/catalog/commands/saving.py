"""Saves master data from inside a command, under the rules that its own form has."""

from django.core.exceptions import ValidationError

from apps.core import errors
from apps.core.approvals.edits import WATCHES
from apps.core.commands import Context
from apps.core.records import Versioned


def examine(ctx: Context, row: Versioned, stored: Versioned | None) -> None:
    """Refuses what the row's form would refuse, and asks for a second person where that would."""
    try:
        row.full_clean(exclude=[column.name for column in row._meta.concrete_fields if not column.editable])
    except ValidationError as error:
        raise errors.invalid(" ".join(error.messages)) from None
    for (label, _name), check in WATCHES.items():
        if label == row._meta.label_lower:
            check(ctx, row, stored)
