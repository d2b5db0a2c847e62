"""Checks that recompute summaries from the journals. Each yields the rows that disagree, and why."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from itertools import islice
from typing import Any

from django.db import connection, models

from apps.core.invariants.rows import whole
from apps.core.records import bulk, undocumented
from apps.core.registry import Registry

Problems = Iterator[tuple[models.Model, str]]
Check = Callable[[], Problems]
INVARIANTS: Registry[str, Check] = Registry("Invariants, by name")
SUMMARIES: Registry[str, Check] = Registry("Checks that recompute a model's summaries, by its label")
# Past the first limit, a check keeps only its first findings and counts the rest.
KEPT_IN_ALL, KEPT_OF_EACH = 100_000, 50


class Mismatch(str):
    """A finding that also says what the column should hold."""

    column: str
    expected: Any


class Findings(list[str]):
    """Those of one check, as far as they were kept."""

    unlisted = 0


def count_of(findings: list[str]) -> int:
    return len(findings) + (findings.unlisted if isinstance(findings, Findings) else 0)


def invariant(check: Check) -> Check:
    return INVARIANTS.add(check.__name__, _naming_whole_rows(check))


def recomputes(model: type[models.Model]) -> Callable[[Check], Check]:
    """The check works out this model's summaries from nothing but a journal, so staff may set them to its values."""

    def register(check: Check) -> Check:
        SUMMARIES.add(model._meta.label_lower, _naming_whole_rows(check))
        return check

    return register


@cache
def _naming_whole_rows(check: Check) -> Check:
    @wraps(check)
    def run() -> Problems:
        for chunk in bulk.chunks(check()):
            rows, problems = zip(*chunk, strict=True)
            yield from zip(whole(rows), problems, strict=True)

    return run


def verify() -> dict[str, list[str]]:
    """Check name -> its findings, all read from one snapshot so that it can run beside live traffic."""
    found: dict[str, list[str]] = {}
    room = KEPT_IN_ALL
    with snapshot():
        for name, check in INVARIANTS.items():
            problems = check()
            kept = islice(problems, max(room, KEPT_OF_EACH))
            findings = Findings(f"{row._meta.db_table} #{row.pk} ({row}): {problem}" for row, problem in kept)
            findings.unlisted = sum(1 for _problem in problems)
            found[name], room = findings, room - len(findings)
    return found


def compare(row: Any, **expected: Any) -> Problems:
    for name, value in expected.items():
        if getattr(row, name) != value:
            mismatch = Mismatch(f"{name} is {getattr(row, name)}, expected {value}")
            mismatch.column, mismatch.expected = name, value
            yield row, mismatch


@contextmanager
def snapshot() -> Iterator[None]:
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        if connection.vendor == "mysql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    # SQLite's usual IMMEDIATE transaction would keep every writer waiting.
    with undocumented.atomic_without_write_lock():
        yield
