import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic, sleep

import pytest
from django.apps import apps
from django.db import connection, connections, transaction

from apps.core.errors import BusinessError
from tests.guarantees.scenes import SCENES
from tests.helpers import assert_consistent, everything
from tests.payments.fixtures import gateway  # noqa: F401

NAMES = {model._meta.db_table: model.__name__ for model in apps.get_models() if not model._meta.proxy}
LOCK = re.compile(r"SELECT .*? FROM `?(\w+).* FOR UPDATE", re.DOTALL)
WRITE = re.compile(r"(?:INSERT (?:IGNORE )?INTO|UPDATE|DELETE FROM) `?(\w+)")
# A request that finds nothing left to do still leaves these.
TRACES = ("AuditLog", "IdempotencyRecord")


@pytest.fixture(params=SCENES)
def scene(request, time, gateway):  # noqa: F811
    return SCENES[request.param](time, gateway)


def models_in(statements, pattern):
    return {NAMES[match[1]] for match in map(pattern.match, statements) if match}


@pytest.mark.mariadb
@pytest.mark.django_db
def test_it_locks_and_writes_in_one_transaction(scene):
    statements = []

    def record(execute, sql, *arguments):
        statements.append(sql)
        return execute(sql, *arguments)

    with connection.execute_wrapper(record):
        scene.act()
    # Within the test's transaction, the command's is a savepoint.
    opening = next(sql for sql in statements if sql.startswith("SAVEPOINT"))
    begin, end = statements.index(opening), statements.index(f"RELEASE {opening}")
    assert set(scene.locks.split()) - models_in(statements[begin:end], LOCK) == set()
    assert set(scene.writes.split()) - models_in(statements[begin:end], WRITE) == set()
    assert models_in(statements[:begin] + statements[end:], WRITE) == set()


@pytest.mark.django_db
def test_a_replay_changes_nothing(scene):
    before = everything(*TRACES)
    first = scene.act("first")
    done, business = everything(), everything(*TRACES)
    assert business != before
    assert scene.act("first") == first
    assert everything() == done
    with suppress(BusinessError):
        scene.act("second")
    assert everything(*TRACES) == business


class Rival:
    """A call on a connection of its own."""

    def __init__(self, call):
        self.call, self.asked_at, self.ended = call, None, threading.Event()

    def watch(self, execute, *arguments):
        self.asked_at = monotonic()
        try:
            return execute(*arguments)
        finally:
            self.asked_at = None

    def run(self):
        try:
            with connection.execute_wrapper(self.watch):
                self.call()
        except BusinessError as refusal:
            return refusal.code
        finally:
            self.ended.set()
            connections.close_all()

    @property
    def can_go_no_further(self):
        return self.ended.is_set() or monotonic() - (self.asked_at or monotonic()) > 0.3


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_rivals_that_began_before_its_commit_change_nothing(scene):
    """The worst order: each rival has read what it can without a lock, and all of that is about to be untrue."""
    twins = [lambda: scene.act("first"), lambda: scene.act("second")]
    rivals = [Rival(call) for call in (*twins, *scene.rivals)]
    with ThreadPoolExecutor(len(rivals)) as pool, transaction.atomic():
        scene.act("first")
        done = everything(*TRACES)
        outcomes = [pool.submit(rival.run) for rival in rivals]
        while not all(rival.can_go_no_further for rival in rivals):
            sleep(0.02)
    same_key, *others = (outcome.result() for outcome in outcomes)
    assert (same_key, "BUSY" in others) == (None, False)
    assert everything(*TRACES) == done
    assert_consistent()
