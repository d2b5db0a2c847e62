import pytest
from django.db import connection

from apps.catalog.models import Lot
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.settlement import commands
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core import clock
from apps.core.background.jobs import JOBS
from apps.core.freezes import Freeze
from apps.incidents.recall.commands import recall_supply
from apps.wallets.models import FinancialPosting
from tests.cloud import cycle
from tests.growth import grow
from tests.helpers import fresh, run_jobs

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]
ROWS = 1000


def rows_read(job):
    def so_far():
        cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%'")
        return sum(int(count) for _name, count in cursor.fetchall())

    due = job.due(clock.now()).order_by("pk")
    with connection.cursor() as cursor:
        before = so_far()
        assert not due.exists()
        return so_far() - before


def test_an_idle_job_reads_no_finished_business(time):
    batch = cycle.bought_back(cycle.batch_in_buyback(time))
    commands.freeze_batch(cycle.root(), batch, reason="Doubtful")
    commands.unfreeze_batch(cycle.root(), batch, reason="Cleared")
    recall_supply(cycle.root(), batch.supply, reason="Residue", message="Do not eat it")
    run_jobs()
    assert fresh(batch).recalled_at
    grow(Batch, ROWS, apart=True, recalled_at=None)
    grow(Lot, ROWS, apart=True, status="active")
    for model in (Holding, LedgerRow, Buyback, FinancialPosting):
        grow(model, ROWS, apart=True)
    for number, model in enumerate((Batch, Holding, LedgerRow), 1):
        once_frozen = {"target_type": model._meta.label_lower, "flag": "posting", "lifted_at": clock.now()}
        grow(Freeze, number * ROWS, apart=True, **once_frozen)
    read = {name: rows_read(job) for name, job in JOBS.items() if name.startswith(("settlement.", "wallets."))}
    assert {name: count for name, count in read.items() if count > ROWS / 10} == {}
