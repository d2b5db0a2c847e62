"""Runs `verify`'s checks for a test: only those that have rows to look at."""

import re

from django.db import connection

from apps.core.invariants import INVARIANTS
from tests.copies import filled_tables

# The table that a query starts from. That of a subquery has an alias, and so is passed over.
FIRST_TABLE = re.compile(r"""FROM ["`](\w+)["`](?! [A-Z]\d)""")
# A check that passed when its queries all started from empty tables does the same whenever those tables are empty.
_idle_without = {}
# The checks that have found something in this test.
tripped = set()


def problems(names):
    """Check name -> the rows that it names, each with the reason. Checks that pass are left out."""
    filled, found = filled_tables(), {}
    for name in names:
        if name in _idle_without and _idle_without[name].isdisjoint(filled):
            continue
        named, starts = _run(INVARIANTS[name])
        if named:
            found[name] = named
        elif starts and all(starts) and (tables := set().union(*starts)).isdisjoint(filled):
            _idle_without[name] = tables
    tripped.update(found)
    return found


def _run(check):
    starts = []

    def note(execute, sql, *arguments):
        starts.append(FIRST_TABLE.findall(sql))
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        return list(check()), starts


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
