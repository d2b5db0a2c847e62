"""The database itself refuses to rewrite a journal or a frozen column, whoever sends the SQL."""

import hashlib
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.core.management import CommandError
from django.db import DatabaseError, connection

from apps.core.records import Journal, Record

PREFIX = "keep_"
REFUSAL = "This is on record and cannot be changed or deleted"
# MySQL's errors for the lack of TRIGGER, and of SUPER while the binary log is on.
NOT_PERMITTED = (1142, 1227, 1419)


@dataclass(frozen=True)
class Trigger:
    table: str
    event: str
    # Those that an update may not change. Without any, it refuses every row.
    columns: tuple[str, ...] = ()
    # Snapshots among them that may be emptied, when their buyer closes the account.
    erasable: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """It changes with the definition, so that an outdated trigger counts as a missing one."""
        digest = hashlib.sha256(f"{self.table} {self.columns}{self.erasable or ''}".encode()).hexdigest()[:8]
        return f"{PREFIX}{self.table[:40]}_{self.event.lower()}_{digest}"

    def condition(self) -> str:
        # As bytes: MySQL's collations would let a change of case through.
        mysql = "NOT CAST(OLD.`{0}` AS BINARY) <=> CAST(NEW.`{0}` AS BINARY)"
        changed = mysql if connection.vendor == "mysql" else "OLD.`{0}` IS NOT NEW.`{0}`"
        kept = " AND CAST(NEW.`{0}` AS CHAR) <> '{{}}'"
        tests = ((changed + kept * (column in self.erasable)).format(column) for column in self.columns)
        return " OR ".join(f"({test})" for test in tests) or "1"

    def statement(self) -> str:
        head = f"CREATE TRIGGER `{self.name}` BEFORE {self.event} ON `{self.table}` FOR EACH ROW"
        if connection.vendor == "mysql":
            return f"{head} IF {self.condition()} THEN SIGNAL SQLSTATE '23000' SET MESSAGE_TEXT = '{REFUSAL}'; END IF"
        return f"{head} WHEN {self.condition()} BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"


def wanted() -> dict[Trigger, type[Record]]:
    triggers: dict[Trigger, type[Record]] = {}
    for model in apps.get_models():
        if issubclass(model, Record) and not model._meta.proxy and (issubclass(model, Journal) or model.frozen_fields):
            frozen = () if issubclass(model, Journal) else ("id", *model.frozen_fields)
            columns = tuple(str(field.column) for field in model._meta.concrete_fields if field.attname in frozen)
            erasable = tuple(name for name in model.personal_fields if name in frozen)
            triggers[Trigger(model._meta.db_table, "UPDATE", columns, erasable)] = model
            if not getattr(model, "is_pruned", False):
                triggers[Trigger(model._meta.db_table, "DELETE")] = model
    return triggers


def present() -> set[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
    if connection.vendor == "mysql":
        query = "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()"
    with connection.cursor() as cursor:
        cursor.execute(query)
        return {name for (name,) in cursor.fetchall() if name.startswith(PREFIX)}


def install() -> None:
    there, triggers = present(), wanted()
    _drop(there - {trigger.name for trigger in triggers})
    _run([trigger.statement() for trigger in triggers if trigger.name not in there])


def lift() -> None:
    _drop(present())


def _drop(names: set[str]) -> None:
    _run([f"DROP TRIGGER `{name}`" for name in names])


def _run(statements: list[str]) -> None:
    try:
        with connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
    except DatabaseError as error:
        if error.args[0] not in NOT_PERMITTED:
            raise
        raise CommandError(
            "The database user may not create the triggers that guard the journals. Grant it TRIGGER on this database."
            " If the binary log is on, also set log_bin_trust_function_creators=1. Then run `fengcang upgrade` again."
        ) from error


def before_migrating(plan: Any = None, **signal: Any) -> None:
    """A script may have to fill a journal's new column, and SQLite rebuilds the tables that it alters."""
    if plan:
        lift()


def after_migrating(apps: Any = apps, **signal: Any) -> None:
    """`apps` is what has been migrated. The triggers wait until that is everything."""
    migrated = {model._meta.label: len(model._meta.concrete_fields) for model in apps.get_models()}
    if all(migrated.get(model._meta.label, 0) >= len(model._meta.concrete_fields) for model in wanted().values()):
        install()
