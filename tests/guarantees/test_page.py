"""docs/developing/guarantees.md names only what exists."""

import re
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection

from apps.core.background.jobs import JOBS
from apps.core.commands.runner import COMMANDS
from apps.core.invariants import INVARIANTS
from tests.guarantees.scenes import SCENES
from tests.guarantees.years import SCANS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/developing/guarantees.md").read_text()


def names(text):
    return set(re.findall(r"`([^`]+)`", text))


def table(heading):
    """The names in each cell of each row."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line for line in section.splitlines() if re.match(r"\| \d+ \|", line)]
    return [[names(cell) for cell in row.strip("|").split("|")[1:]] for row in rows]


def defined_tests():
    source = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    return set(re.findall(r"^def (test_\w+)", source, re.MULTILINE))


@pytest.fixture
def schema(db):
    """As the database has it: constraints and indexes by name, and unique columns as `Model.column`."""
    found = set()
    with connection.cursor() as cursor:
        for model in apps.get_models():
            for name, facts in connection.introspection.get_constraints(cursor, model._meta.db_table).items():
                found.add(name)
                if facts["unique"] and len(facts["columns"]) == 1:
                    found.add(f"{model.__name__}.{facts['columns'][0]}")
    return found


def test_everything_that_it_names_exists(schema):
    known = {*schema, *INVARIANTS, *COMMANDS, *JOBS, *SCENES, *defined_tests(), "fengcang verify"}
    assert [name for name in names(PAGE) - known if not ("/" in name and (ROOT / name).exists())] == []


def test_each_rule_has_a_guard_and_a_test():
    rules, tests = table("Rules"), defined_tests() | SCENES.keys()
    assert len(rules) == 34
    assert [row for row in rules if not row[1] or row[1] & tests or not row[2] or row[2] - tests] == []


def test_each_transaction_has_its_command_and_its_scenes():
    transactions = table("Transactions")
    assert len(transactions) == 17
    assert all(row[0] & COMMANDS.keys() and row[-1] & SCENES.keys() for row in transactions)
    assert SCENES.keys() - names(PAGE) == set()


def test_each_index_is_listed_with_the_job_that_is_measured():
    indexes = table("Indexes")
    assert len(indexes) == 12
    assert [
        scan.index for scan in SCANS if not any(scan.index in row[1] and scan.job in row[2] for row in indexes)
    ] == []
