"""What a migration does to a database in use, read from its operations so that the statement cannot go stale."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.db import connection, migrations, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.migration import Migration
from django.db.models import Q
from django.db.models.functions import Length, Round
from django.utils.translation import gettext as _

# Undoing one of these loses no row and no value.
HOLD_NO_DATA = (migrations.AddIndex, migrations.AlterModelOptions, migrations.AlterModelManagers)


def pending() -> list[Migration]:
    executor = MigrationExecutor(connection)
    return [script for script, _backwards in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def applied() -> set[str]:
    return {f"{app}.{name}" for app, name in MigrationLoader(connection).applied_migrations}


def known() -> set[str]:
    return {f"{app}.{name}" for app, name in MigrationLoader(None).disk_migrations}


def holds_no_data(script: Migration) -> bool:
    return all(isinstance(operation, HOLD_NO_DATA) for operation in script.operations)


def only_adds(script: Migration) -> bool:
    """New tables, nullable columns and indexes: the release before it works on beside them."""
    new_tables = {step.name_lower for step in script.operations if isinstance(step, migrations.CreateModel)}
    return all(
        isinstance(step, (migrations.CreateModel, *HOLD_NO_DATA))
        or (isinstance(step, migrations.AddField) and step.field.null)
        or getattr(step, "model_name", "").lower() in new_tables
        for step in script.operations
    )


def describe(script: Migration) -> str:
    if holds_no_data(script):
        extent = _("Holds no data, and can be undone at any time.")
    elif only_adds(script):
        extent = _("Only adds. A rollback keeps what it added.")
    else:
        extent = _("Changes what exists. Only restoring the rollback point undoes it for certain.")
    return f"{script}: {extent}"


def misfits(scripts: list[Migration]) -> Iterator[str]:
    """Rows that a changed column could not hold. MySQL cannot roll back half a script, so this is asked first."""
    changes: list[Any] = [
        (script, step) for script in scripts for step in script.operations if isinstance(step, migrations.AlterField)
    ]
    if not changes:
        return
    loader = MigrationLoader(connection)
    current = loader.project_state([node for node in loader.applied_migrations if node in loader.graph.nodes])
    for script, step in changes:
        model = current.models.get((script.app_label, step.model_name_lower))
        if model and (before := model.fields.get(step.name)) and not before.many_to_many:
            rows = current.apps.get_model(script.app_label, step.model_name)._base_manager
            if ids := list(rows.filter(_does_not_fit(step.name, step.field)).values_list("pk", flat=True)[:10]):
                yield f"{script}: the new {rows.model._meta.db_table}.{step.name} cannot hold the rows {ids}"


def _does_not_fit(name: str, field: models.Field) -> Q:
    conditions: list[Any] = [Q(pk__in=[])]
    if not (field.null or field.has_default()):
        conditions.append(Q(**{f"{name}__isnull": True}))
    if field.max_length:
        conditions.append(models.lookups.GreaterThan(Length(name), field.max_length))
    if isinstance(field, models.DecimalField):
        limit = Decimal(10) ** (field.max_digits - field.decimal_places)
        conditions += [Q(**{f"{name}__gte": limit}), Q(**{f"{name}__lte": -limit}), too_fine(name, field)]
    return Q(*conditions, _connector=Q.OR)


def too_fine(name: str, field: models.DecimalField) -> Q:
    rounded = Round(name, field.decimal_places)
    # SQLite keeps decimals as floats.
    noise = Decimal(10) ** -(field.decimal_places + 3) if connection.vendor == "sqlite" else Decimal(0)
    return Q(**{f"{name}__gt": rounded + noise}) | Q(**{f"{name}__lt": rounded - noise})
