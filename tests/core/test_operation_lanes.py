"""Short operations do not wait for long ones."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal

import pytest
from django.db import OperationalError, connections

from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.errors import BusinessError
from apps.core.models import JobRun, Operation
from apps.core.operations import lanes, running
from apps.core.operations.commands import (
    confirm_import,
    start_bulk_command,
    start_export,
    start_import,
    start_verification,
)
from apps.core.operations.patience import patiently
from apps.core.spreadsheets import xlsx_bytes
from apps.wallets.commands import request_top_up
from tests.crashes.stack import end_leases
from tests.factories import BuyerFactory, MerchantFactory, staff, superuser
from tests.helpers import by, fresh, next_number

pytestmark = pytest.mark.django_db
TITLES = ["商户", "商品名称", "单位", "规格", "售价"]


def turn(run_key=""):
    return run_job("core.run_operations", clock.now(), run_key)


def preview_of(count, *, workbook=False):
    merchant = MerchantFactory()
    rows = [[merchant.name, f"柿饼{number}", "盒", "500 克", "32.80"] for number in range(count)]
    text = "\n".join(",".join(row) for row in (TITLES, *rows)).encode()
    content = xlsx_bytes(TITLES, rows, title="Goods") if workbook else text
    return start_import(by(superuser()), model="catalog.product", content=content)


def imports_of(*counts):
    previews = [preview_of(count) for count in counts]
    turn()
    return [confirm_import(by(running.Worker(clock.now(), each).user), fresh(each)) for each in previews]


def approval_of(count):
    asker, buyer = superuser(), BuyerFactory()
    top_ups = [
        request_top_up(by(asker), user=buyer, amount=Decimal(5), reference=f"R{next_number()}") for _ in range(count)
    ]
    versions = {top_up.pk: None for top_up in top_ups}
    return start_bulk_command(by(staff("reviewer")), code="WALLET_TOP_UP_APPROVE", versions=versions, remarks={})


@pytest.fixture
def three_rows_are_long(monkeypatch):
    for kind, (_most, lane) in lanes.SHORT_UP_TO.items():
        monkeypatch.setitem(lanes.SHORT_UP_TO, kind, (2, lane))


@contextmanager
def held_before_finishing(monkeypatch, operations):
    """Each in a worker thread. An import is then inside its transaction, with all of its locks."""
    finish, arrived, go_on = running.Worker.finish, threading.Semaphore(0), threading.Event()

    def held(worker, *args, **columns):
        if worker.operation in operations:
            arrived.release()
            assert go_on.wait(120)
        finish(worker, *args, **columns)

    def work():
        try:
            return turn("the same period")
        finally:
            connections.close_all()

    monkeypatch.setattr(running.Worker, "finish", held)
    with ThreadPoolExecutor(len(operations)) as pool:
        try:
            workers = []
            for _operation in operations:
                workers.append(pool.submit(work))
                assert arrived.acquire(timeout=120)
            yield
        finally:
            go_on.set()
    assert all(worker.result().status == "succeeded" for worker in workers)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("three_rows_are_long")
def test_short_work_passes_a_long_import_a_large_bulk_action_and_a_check_of_the_books(monkeypatch):
    long = [*imports_of(3), approval_of(3), start_verification(by(superuser()))]
    with held_before_finishing(monkeypatch, long):
        behind = preview_of(3)
        short = [approval_of(2), preview_of(1), start_export(by(superuser()), model="places.plot")]
        turn()
        assert [fresh(each).status for each in short] == ["succeeded"] * 3
        assert [fresh(each).status for each in (*long, behind)] == ["running"] * 3 + ["queued"]
    turn()
    assert set(Operation.objects.values_list("status", "attempt_count")) == {("succeeded", 1)}


def test_the_size_of_a_file_decides_its_lane():
    found = [preview_of(count, workbook=workbook).lane for workbook in (False, True) for count in (20, 400)]
    assert found == ["short", "files"] * 2


@pytest.mark.usefixtures("three_rows_are_long")
def test_imports_into_one_table_keep_their_order_across_lanes():
    long, short = imports_of(3, 1)
    assert (long.lane, short.lane, list(running.due_operations(clock.now()))) == ("files", "short", [long])
    turn(), turn()
    assert (fresh(long).status, fresh(short).status) == ("succeeded", "succeeded")


def test_a_dead_workers_lane_holds_up_no_other_and_is_taken_over(monkeypatch):
    def die(worker):
        raise SystemExit

    check = start_verification(by(superuser()))
    monkeypatch.setitem(running.OPERATION_RUNNERS.entries, "verify", die)
    with pytest.raises(SystemExit):
        turn()
    dead, approval = JobRun.objects.get(), approval_of(1)
    turn()
    assert (fresh(approval).status, fresh(dead).status) == ("succeeded", "running")
    monkeypatch.setitem(running.OPERATION_RUNNERS.entries, "verify", lambda worker: worker.finish("Fine"))
    end_leases()
    turn()
    assert (fresh(check).status, fresh(dead).status, fresh(dead).retry_count) == ("succeeded", "succeeded", 1)


def test_short_work_that_finds_its_rows_locked_queues_behind_the_long_imports(monkeypatch):
    def busy(worker):
        raise BusinessError("BUSY", "Busy")

    monkeypatch.setitem(running.OPERATION_RUNNERS.entries, "import_preview", busy)
    preview = preview_of(1)
    running.carry_out(by(None), preview)
    assert (fresh(preview).status, fresh(preview).lane) == ("queued", "files")
    running.carry_out(by(None), fresh(preview))
    assert (fresh(preview).status, fresh(preview).error_code) == ("failed", "BUSY")


def test_on_sqlite_a_worker_outwaits_the_write_lock(monkeypatch):
    outcomes = [OperationalError("database is locked"), BusinessError("BUSY", "Busy"), OperationalError("disk full")]

    def write():
        raise outcomes.pop(0)

    with monkeypatch.context() as patch:
        patch.setattr(connections["default"], "vendor", "sqlite")
        patch.setattr(connections["default"], "in_atomic_block", False)
        with pytest.raises(OperationalError, match="disk full"):
            patiently(write)
