"""Saves a row of master data. An edit that one person may not make alone waits as a request."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.approvals.filing import file_request
from apps.core.approvals.models import Approval
from apps.core.commands import Context, command
from apps.core.display import show_value
from apps.core.history.audit import audited_values, write_audit
from apps.core.records import Versioned
from apps.core.registry import Registry
from apps.core.scopes.filter import scoped

MASTER_ADD, MASTER_EDIT = "MASTER_ADD", "MASTER_EDIT"
Watch = TypeVar("Watch", bound=Callable[[Context, Any, Any], None])
WATCHES: Registry[tuple[str, str], Callable[[Context, Any, Any], None]] = Registry(
    "Checks on edits of master data, by model label and name"
)


def watch(model: type[Versioned]) -> Callable[[Watch], Watch]:
    """The function gets the row as edited, and the locked row as stored or None. It may ask for a second person."""

    def register(function: Watch) -> Watch:
        WATCHES.add((model._meta.label_lower, function.__name__), function)
        return function

    return register


def save_or_ask(ctx: Context, row: Any) -> Approval | None:
    """Gives the request, if the row was not saved."""
    ctx = replace(ctx, operation=MASTER_ADD if row._state.adding else MASTER_EDIT, concerns=[])
    stored = None if row._state.adding else ctx.lock_row(type(row), row.pk)
    values, approval = _examine(ctx, row, stored), None
    if ctx.concerns:
        inputs = {"model": row._meta.label_lower, "pk": row.pk, "values": values}
        approval = file_request(ctx, save_confirmed.code, stored, inputs, ctx.concerns)
    else:
        _save(ctx, row, stored)
    ctx.flush()
    return approval


def run_watches(ctx: Context, row: Any, stored: Any) -> None:
    for (label, _name), check in WATCHES.items():
        if label == row._meta.label_lower:
            check(ctx, row, stored)


def _examine(ctx: Context, row: Any, stored: Any) -> dict[str, Any]:
    """Runs the watches. If one objects, the reviewer is told every value, and these are given."""
    run_watches(ctx, row, stored)
    if not ctx.concerns:
        return {}
    columns = [column for column in row._meta.concrete_fields if column.editable and not column.primary_key]
    columns = [column for column in columns if stored is None or column.attname in row.changes()]
    domain = ctx.concerns[0]["domain"]
    for column in columns:
        told = {"column": column.verbose_name, "new": _shown(column, row)}
        if stored:
            ctx.ask_second_person(domain, _("%(column)s: %(old)s → %(new)s"), old=_shown(column, stored), **told)
        else:
            ctx.ask_second_person(domain, _("%(column)s: %(new)s"), **told)
    return {column.attname: getattr(row, column.attname) for column in columns}


def _shown(column: models.Field, row: models.Model) -> Any:
    return lazy(show_value, str)(column, getattr(row, column.name))


def _save(ctx: Context, row: Any, stored: Any) -> None:
    before, after = audited_values(stored), audited_values(row)
    if isinstance(row, Versioned) and isinstance(stored, Versioned):
        # Only the edited columns: stock and balances may have moved since the form was read.
        edited = row.changes()
        after = {**before, **{name: value for name, value in after.items() if name in edited}}
        row.version, row.updated_at = stored.version + 1, ctx.now
        row.save(update_fields=[*edited, "version", "updated_at", *getattr(row, "derived_fields", ())])
    else:
        row.save()
    if isinstance(row, Versioned):
        row.announce_edit(ctx)
    write_audit(ctx, row, before, after)


@command("MASTER_CONFIRMED_EDIT", label=_("Add or edit a record"), perm="core.view_approval", in_admin=False)
def save_confirmed(ctx: Context, *, model: str, pk: int | None, values: Mapping[str, Any]) -> None:
    kind = apps.get_model(model)
    if not ctx.user.has_perm(f"{kind._meta.app_label}.{'change' if pk else 'add'}_{kind._meta.model_name}"):
        raise errors.forbidden()
    stored = ctx.lock_row(kind, pk) if pk else None
    row = kind._default_manager.get(pk=pk) if pk else kind()
    for name, value in values.items():
        setattr(row, name, value)
    try:
        row.full_clean(exclude=[column.name for column in kind._meta.concrete_fields if not column.editable])
    except ValidationError as error:
        raise errors.invalid(" ".join(error.messages)) from None
    _examine(ctx, row, stored)
    saving = replace(ctx, operation=MASTER_EDIT if pk else MASTER_ADD)
    _save(saving, row, stored)
    saving.flush()
    if not scoped(ctx.user, kind._default_manager.filter(pk=row.pk)).exists():
        raise errors.not_found()
