"""Runs `verify`'s checks for a test. Building a check's queries costs ten times as much as running them."""

from collections import defaultdict
from dataclasses import dataclass, field
from unittest.mock import patch

from django.db import connection

from apps.core import clock
from apps.core.invariants import INVARIANTS
from tests import worlds

READ_FILES = "apps.attachments."
# The checks that have found something in this test.
tripped = set()


@dataclass
class Step:
    """What a check did next in its runs that passed: a statement and a step for each of its answers, or it ended."""

    statement: tuple | None = None
    after: dict = field(default_factory=dict)
    is_end: bool = False


_passes = defaultdict(Step)


def problems(names):
    """Check name -> the rows that it names, each with the reason. Checks that pass are left out."""
    found = {}
    with connection.cursor() as cursor:
        for name in names:
            check = INVARIANTS[name]
            if not _gets_the_answers_of_a_pass(_passes[check], cursor):
                found[name] = _run_and_remember(check, cursor)
    found = {name: named for name, named in found.items() if named}
    tripped.update(found)
    return found


def _answer(cursor, statement):
    cursor.execute(*statement)
    return tuple(cursor.fetchall())


def _gets_the_answers_of_a_pass(step, cursor):
    while step and step.statement:
        answer = _answer(cursor, step.statement)
        # Patched code may make something else of the same rows.
        step = None if answer and worlds.is_patched() else step.after.get(answer)
    return bool(step and step.is_end)


def _run_and_remember(check, cursor):
    statements = []

    def note(execute, sql, parameters, *arguments):
        statements.append((sql, parameters))
        return execute(sql, parameters, *arguments)

    with connection.execute_wrapper(note), patch.object(clock, "now", wraps=clock.now) as now:
        named = list(check())
    reads_more = now.called or check.__module__.startswith(READ_FILES)
    if statements and not (named or reads_more or worlds.is_patched()):
        step = _passes[check]
        for statement in statements:
            if step.statement != statement:
                step.statement, step.after, step.is_end = statement, {}, False
            step = step.after.setdefault(_answer(cursor, statement), Step())
        step.statement, step.after, step.is_end = None, {}, True
    return named


class EveryCheckTrips:
    """A plugin that fails a run of every app's tests if some check of `verify` found nothing in any of them."""

    def __init__(self):
        self.untried = set(INVARIANTS)

    def pytest_runtest_logreport(self, report):
        self.untried -= set(dict(report.user_properties).get("tripped", ()))

    def pytest_sessionfinish(self, session):
        if self.untried and session.exitstatus == 0:
            session.exitstatus = 1
            terminal = session.config.get_terminal_writer()
            terminal.line(f"\nNo test shows that these checks can fail: {', '.join(sorted(self.untried))}", red=True)
