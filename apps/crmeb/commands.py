"""Takes a CRMEB table chunk by chunk, remembers what each row became, and keeps the report."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.commands import SYSTEM, Context, command
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit
from apps.core.records import bulk
from apps.crmeb.models import ImportedRow
from apps.crmeb.source import Row, Source


class Outcome(models.TextChoices):
    ADDED = "added", _("Added")
    CHANGED = "changed", _("Added with a change")
    SKIPPED = "skipped", _("Skipped")
    EARLIER = "earlier", _("Imported earlier")


class SkipError(Exception):
    """This row cannot be imported, for the reason given."""


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    # The columns that every version has. A later run reports a change in any of them.
    columns: tuple[str, ...]
    convert: Callable[["Entry"], models.Model]
    # Other table -> (our column, its column), for the rows that `convert` needs.
    related: dict[str, tuple[str, str]]
    # Like `columns`, but only some versions have them.
    watched: tuple[str, ...] = ()
    # For a second reading of a table: what it takes. It reads only the rows that the first brought in.
    part: str = ""
    # A source may lack it.
    is_optional: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}:{self.part}" if self.part else self.name


class Run:
    def __init__(self, source: Source, progress: Callable[[str, int, int], None]) -> None:
        self.source = source
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        # (table, key, outcome, explanation)
        self.report: list[tuple[str, str, Outcome, str]] = []
        self.targets: dict[str, dict[str, int]] = defaultdict(dict)
        self._progress = progress

    def take(self, table: Table) -> None:
        hashes = {}
        earlier = ImportedRow.objects.filter(source_table=table.label)
        for _pk, key, digest, target_id in bulk.each(
            earlier.values_list("pk", "source_key", "source_hash", "target_id")
        ):
            hashes[key], self.targets[table.label][key] = digest, target_id
        total = len(self.targets[table.name]) if table.part else self.source.count(table.name)
        for rows in self.source.chunks(table.name, table.key[0]):
            if table.part:
                rows = [row for row in rows if str(row[table.key[0]]) in self.targets[table.name]]
            related = {
                name: self.source.grouped(name, theirs, {row[ours] for row in rows if row.get(ours)})
                for name, (ours, theirs) in table.related.items()
            }
            chunk = [(table, row, related) for row in rows]
            for entry in import_chunk(Context(source="import"), run=self, chunk=chunk, earlier=hashes):
                self._record(entry)
            self._progress(table.label, self.counts[table.label].total(), total)

    def _record(self, entry: "Entry") -> None:
        self.counts[entry.table.label][entry.outcome] += 1
        if entry.target_id:
            self.targets[entry.table.label][entry.key] = entry.target_id
        self.report += [(self.source.prefix + entry.table.label, entry.key, entry.outcome, n) for n in entry.notes]


class Entry:
    """One source row on its way in."""

    def __init__(self, run: Run, ctx: Context, table: Table, row: Row, related: dict[str, Any]) -> None:
        self.run, self.ctx, self.table, self.row, self._related = run, ctx, table, row, related
        self.key = ":".join(self.text(column) for column in table.key)
        self.outcome = Outcome.EARLIER
        self.notes: list[str] = []
        self.target_id = 0

    def take(self, earlier: dict[str, str]) -> "Entry":
        facts = [self.text(column) for column in (*self.table.columns, *self.table.watched)]
        digest = hashlib.sha256(repr(facts).encode()).hexdigest()
        if self.key in earlier:
            if earlier[self.key] != digest:
                self.note(_("It differs from what was imported under this key, and was left as it is here."))
            return self
        link = {"source_table": self.table.label, "source_key": self.key}
        try:
            with transaction.atomic():
                if ImportedRow.objects.filter(**link).exists():
                    raise SkipError(_("Another row has the same key."))
                target = self.table.convert(self)
                ImportedRow.objects.create(**link, source_hash=digest, target_id=target.pk)
        except (SkipError, ValidationError, BusinessError) as error:
            self.outcome, self.notes = Outcome.SKIPPED, [_explain(error)]
        else:
            write_audit(self.ctx, target, {}, link)
            self.outcome, self.target_id = Outcome.CHANGED if self.notes else Outcome.ADDED, target.pk
        return self

    def note(self, message: StrOrPromise, **values: Any) -> None:
        self.notes.append(str(message) % values)

    def text(self, column: str) -> str:
        value = self.row.get(column)
        return "" if value is None else str(value).replace("\x00", "").strip()

    def flag(self, column: str) -> bool:
        return self.text(column) == "1"

    def number(self, column: str) -> Decimal | None:
        return number(self.row.get(column))

    def related(self, table: str) -> list[Row]:
        return self._related[table].get(self.row.get(self.table.related[table][0]), [])

    def target(self, table: str, column: str) -> int | None:
        """What the row that `column` points to became."""
        return self.run.targets[table].get(self.text(column))

    def parent(self, table: str, column: str) -> int:
        if found := self.target(table, column):
            return found
        message = _("It belongs to row %(key)s of %(table)s, which is missing or was skipped.")
        raise SkipError(message % {"key": self.text(column), "table": self.run.source.prefix + table})

    def fitted(self, model: type[models.Model], field: str, column: str) -> str:
        """Optional text for a field: cut to its length, and dropped if the field refuses it."""
        target: Any = model._meta.get_field(field)
        value = target.to_python(self.text(column))  # A phone number is measured as it will be stored.
        try:
            if value:
                target.validate(value, None)
            target.run_validators(value[: target.max_length])
        except ValidationError:
            self.note(_("%(column)s “%(value)s” is not valid and was left empty."), column=column, value=value[:80])
            return ""
        if len(value) > target.max_length:
            self.note(_("%(column)s was cut to %(limit)s characters."), column=column, limit=target.max_length)
        return value[: target.max_length]


@command("SYS_CRMEB_IMPORT", label=_("Import from CRMEB"), perm=SYSTEM)
def import_chunk(
    ctx: Context, *, run: Run, chunk: list[tuple[Table, Row, dict[str, Any]]], earlier: dict[str, str]
) -> list[Entry]:
    return [Entry(run, ctx, *item).take(earlier) for item in chunk]


def number(value: Any) -> Decimal | None:
    try:
        parsed = Decimal(str(value))
    except InvalidOperation:
        return None
    return parsed if parsed.is_finite() else None


def saved(row: models.Model, *unchecked: str) -> Any:
    row.clean_fields(exclude=[*unchecked, *(field.name for field in row._meta.fields if field.is_relation)])
    row.save()
    return row


def _explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return " ".join(f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items())
    return getattr(error, "message", str(error))
