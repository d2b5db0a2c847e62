"""Helpers for every app's tests."""

import os
import shutil
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from operator import attrgetter

import pytest
from django.apps import apps
from django.db import connection, connections
from django.test import Client
from rest_framework.test import APIClient

from apps.accounts.sign_in import issue_token
from apps.core import clock
from apps.core.approvals import commands as approvals
from apps.core.approvals.filing import AwaitingApproval
from apps.core.approvals.models import Approval
from apps.core.commands import Context
from apps.core.demo_clock import DemoClock
from apps.core.errors import BusinessError
from apps.core.invariants import INVARIANTS
from apps.demo.catching_up import run_due_jobs
from apps.demo.probes import Probes
from apps.payments.purposes import PAYMENT_PURPOSES
from tests import checks, copies, worlds
from tests.factories import superuser
from tests.guards import unguarded

# Shared by the tests that change neither code nor settings, since the jobs' queries are then the same.
PROBES = Probes()
WHOLE_BOOKS = "the_books_balance_as_a_whole"


def skip_unless(condition, reason):
    """In CI everything is installed, so a skip there would hide a failure."""
    if not condition:
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def next_number(_numbers=count(1)):  # noqa: B008
    """A tracking number that no parcel has."""
    return f"T{next(_numbers):09}"


def by(actor, **values):
    return Context(actor, **values)


def run_jobs():
    runs = run_due_jobs(clock.now(), None if worlds.is_patched() else PROBES)
    assert not [run.last_error for run in runs if run.failed_count]
    return runs


@dataclass
class Time:
    def skip(self, **delta):
        """Move the clock without running any job."""
        marker = DemoClock.objects.first() or DemoClock(complete=True)
        marker.offset += timedelta(**delta)
        marker.save()
        clock.forget_offset()

    def advance(self, **delta):
        self.skip(**delta)
        return run_jobs()


@contextmanager
def refused(code):
    with pytest.raises(BusinessError) as caught:
        yield caught
    assert caught.value.code == code, caught.value


def awaiting(call, *args, **inputs):
    """Runs a command that must wait for a second person, and gives its request."""
    with pytest.raises(AwaitingApproval) as caught:
        call(*args, **inputs)
    return caught.value.approval


def confirm(approval=None, user=None):
    """By default the only request that waits, by a superuser who made none."""
    approval = approval or Approval.objects.get(status="pending_review")
    return approvals.confirm(by(user or superuser("confirmer")), approval)


def with_consent(call, *args, **inputs):
    """For a set-up that may or may not need a second person."""
    try:
        call(*args, **inputs)
    except AwaitingApproval as waiting:
        confirm(waiting.approval)


def agreed(call, *args, **inputs):
    """Runs a command that needs a second person, who then confirms it."""
    return confirm(awaiting(call, *args, **inputs))


def findings():
    """As `verify` words them, without the sum of all books, which any wrong amount upsets."""
    return {
        name: [f"{row._meta.db_table} #{row.pk} ({row}): {why}" for row, why in found]
        for name, found in checks.problems(name for name in INVARIANTS if name != WHOLE_BOOKS).items()
    }


def assert_consistent():
    assert findings() == {}
    # It reads every money table, which `make test` has no time for after each test. A tab is no kind of earnings.
    if connection.vendor == "mysql" and "tab" not in PAYMENT_PURPOSES:
        assert_balanced()


def assert_balanced():
    assert [why for _row, why in checks.problems([WHOLE_BOOKS]).get(WHOLE_BOOKS, [])] == []


def named_by(check):
    return [row for row, _why in checks.problems([check]).get(check, [])]


def status_column(model):
    return next(field for field in model._meta.fields if field.name in ("status", "ledger_status"))


def fresh(row):
    return type(row)._base_manager.get(pk=row.pk)


def corrupt(row, **values):
    """Change a row behind the back of every guard."""
    with unguarded():
        assert type(row)._base_manager.filter(pk=row.pk).update(**values) == 1


@dataclass
class Corruption:
    """Changing a model's first row makes `check` name that row, or the one at the path `named`."""

    check: str
    model: type
    values: dict
    named: str = ""

    def __str__(self):
        return f"{self.check}-{self.model.__name__}"


def assert_named(corruption):
    assert named_by(corruption.check) == []
    row = corruption.model.objects.earliest("pk")
    corrupt(row, **corruption.values)
    assert (attrgetter(corruption.named)(row) if corruption.named else row) in named_by(corruption.check)


def everything(*ignored):
    """Every row of every table, to show that nothing was written."""
    rows, models = copies.take(), [model for model in apps.get_models() if not model._meta.proxy]
    return {model._meta.label: rows.get(model._meta.db_table, []) for model in models if model.__name__ not in ignored}


class Api(APIClient):
    """Signed in with a real token. Each POST gets a new idempotency key unless `key` is given."""

    def __init__(self, user=None, root="/api/v1/"):
        super().__init__(headers={"Accept-Language": "en"})
        self.root = root
        if user:
            self.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(user)[0]}")

    def get(self, path, data=None, **extra):
        return super().get(self.root + path, data, **extra)

    def post(self, path, data=None, key=None, **extra):
        extra.setdefault("HTTP_IDEMPOTENCY_KEY", uuid.uuid4().hex if key is None else key)
        return super().post(self.root + path, {} if data is None else data, **extra)

    def patch(self, path, data=None, **extra):
        return super().patch(self.root + path, data, **extra)


def signed_in(user, language="en"):
    client = Client()
    client.force_login(user, backend="apps.core.scopes.backend.ScopedBackend")
    client.cookies["django_language"] = language
    return client


def record_url(row):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/"


def submit(client, command, row=None, **data):
    """Post a command's admin dialog."""
    opts = command.model._meta
    page = record_url(row) if row else f"/admin/{opts.app_label}/{opts.model_name}/"
    return client.post(f"{page}do/{command.code}/", {"request_key": uuid.uuid4().hex, **data})


def race(calls):
    """Run the calls at once, each on its own connection. Gives their results, or the refusals' codes."""
    start = threading.Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            start.wait(60)
            return call()
        except BusinessError as error:
            return error.code
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@contextmanager
def statements():
    """Collects the SQL that runs, without transaction control or the two reads that a process makes once a second."""
    seen = []

    def record(execute, sql, params, many, context):
        periodic = sql.startswith("SELECT") and (
            "core_democlock" in sql or ("core_switch" in sql and "version" not in sql and "COUNT" not in sql)
        )
        if not (periodic or sql.upper().startswith(("BEGIN", "COMMIT", "SAVEPOINT", "RELEASE", "ROLLBACK"))):
            seen.append(sql)
        return execute(sql, params, many, context)

    with connection.execute_wrapper(record):
        yield seen


def chromium_path():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


def calls_to(silent):
    """How many connections wait at a listening socket that accepted none."""
    silent.setblocking(False)
    count = 0
    with suppress(BlockingIOError):
        while True:
            silent.accept()[0].close()
            count += 1
    return count
