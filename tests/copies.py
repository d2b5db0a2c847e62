"""Copies of the test database's rows. Putting rows back costs far less than running the commands that made them."""

from contextlib import nullcontext
from functools import cache

from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

from apps.core import clock
from apps.core.switches.state import forget_switches
from tests.guards import unguarded


@cache
def _columns():
    """By table."""
    tables = [model._meta for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    return {opts.db_table: [f.column for f in opts.local_concrete_fields if not f.generated] for opts in tables}


def _listed(table):
    return ", ".join(f"`{column}`" for column in _columns()[table])


def filled_tables():
    with connection.cursor() as cursor:
        cursor.execute("SELECT " + ", ".join(f"EXISTS(SELECT 1 FROM `{table}`)" for table in _columns()))
        return {table for table, filled in zip(_columns(), cursor.fetchone(), strict=True) if filled}


def take():
    """The rows of each table that has any, as the database's driver gives them."""
    copy = {}
    with connection.cursor() as cursor:
        for table in filled_tables():
            cursor.execute(f"SELECT {_listed(table)} FROM `{table}` ORDER BY 1")
            copy[table] = list(cursor.fetchall())
    return copy


def put(copy):
    """Make the database hold exactly these rows."""
    held = take()
    # In a transaction SQLite ignores the switch, yet throws away every prepared statement.
    is_ignored = connection.vendor == "sqlite" and connection.in_atomic_block
    in_any_order = nullcontext() if is_ignored else connection.constraint_checks_disabled()
    with in_any_order, transaction.atomic(), unguarded(), connection.cursor() as cursor:
        for table, columns in _columns().items():
            if held.get(table) != copy.get(table):
                cursor.execute(f"DELETE FROM `{table}`")
                marks = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO `{table}` ({_listed(table)}) VALUES ({marks})", copy.get(table, []))
    forget_what_was_read()


def forget_what_was_read():
    ContentType.objects.clear_cache()
    clock.forget_offset()
    forget_switches()
