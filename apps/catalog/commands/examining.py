"""Holds master data that a command writes to the rules of its own form."""

from django.core.exceptions import ValidationError

from apps.core import errors
from apps.core.approvals.edits import run_watches
from apps.core.commands import Context
from apps.core.records import Versioned


def examine(ctx: Context, row: Versioned, stored: Versioned | None) -> None:
    """Refuses what the row's form would refuse, and asks for a second person where that would."""
    columns, edited = row._meta.concrete_fields, stored and row.changes()
    untouched = [each.name for each in columns if not each.editable or (edited and each.attname not in edited)]
    try:
        row.full_clean(exclude=untouched)
    except ValidationError as error:
        raise errors.invalid(" ".join(error.messages)) from None
    run_watches(ctx, row, stored)
