from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from apps.accounts.models import User
from apps.cloud.activities.models import Batch, SettlementMode
from apps.core import clock
from apps.core.background.jobs import JOBS
from apps.core.background.outbox import deliver
from apps.core.commands import Context
from apps.core.models import DemoClock, OutboxEvent
from apps.demo.catching_up import run_due_jobs
from apps.demo.play import ACCOUNTS
from apps.wallets.models import Wallet
from tests.factories import PASSWORD
from tests.helpers import assert_consistent, corrupt, everything


def test_verify_passes_and_fails_naming_the_row():
    call_command("verify", stdout=StringIO())
    wallet, output = Wallet.objects.earliest("pk"), StringIO()
    corrupt(wallet, balance=F("balance") + 1)
    with pytest.raises(CommandError):
        call_command("verify", stdout=output)
    assert f"wallets_wallet #{wallet.pk}" in output.getvalue()


def test_it_leaves_batches_at_every_stage():
    assert set(Batch.objects.values_list("status", flat=True)) == set(Batch.Status.values)
    closed = Batch.objects.filter(status="closed")
    assert set(closed.values_list("settlement_mode", flat=True)) == set(SettlementMode.values)
    assert closed.filter(net_effective_sold_qty=F("consign_qty")).exists()
    assert closed.filter(buyback_qty__gt=0).exists()


def test_its_accounts_have_the_chosen_password():
    assert all(User.objects.get(username=username).check_password(PASSWORD) for username in ACCOUNTS)


def test_it_refuses_a_database_that_is_in_use():
    with pytest.raises(CommandError, match="needs an empty database"):
        call_command("demo")


def test_running_every_job_and_delivering_every_event_again_changes_nothing():
    now = clock.now()
    run_due_jobs(now)
    before = everything("JobRun", "OutboxEvent")
    OutboxEvent.objects.update(status="pending")
    deliver(Context(now=now), ids=list(OutboxEvent.objects.values_list("pk", flat=True)))
    for job in JOBS.values():
        # Handed every row, due or not, as a second worker with an old list would be.
        if job.in_sets and job.name.startswith(("purchases.", "settlement.")):
            job.work(Context(now=now), ids=list(job.due(now).model.objects.values_list("pk", flat=True)))
    run_due_jobs(now)
    assert not OutboxEvent.objects.exclude(status="delivered").exists()
    after = everything("JobRun", "OutboxEvent")
    assert [table for table in before if before[table] != after[table] and table != "core.AuditLog"] == []


@pytest.mark.soak
def test_advance_runs_what_falls_due_and_all_stays_consistent():
    waiting = Batch.objects.get(status="matured")
    call_command("advance", "15", stdout=StringIO())
    assert Batch.objects.get(pk=waiting.pk).status == "buying_back"
    assert DemoClock.objects.get().offset.days == 15
    assert_consistent()


@pytest.mark.parametrize("days", ["0", "-1", "nan", "1e9"])
def test_advance_only_goes_forward_within_its_limit(days):
    with pytest.raises(CommandError, match="DAYS must be"):
        call_command("advance", days)


def test_advance_refuses_any_other_database():
    DemoClock.objects.all().delete()
    with pytest.raises(CommandError, match="not a demo database"):
        call_command("advance", "1")
