"""Plays the demo, and sends each command's first request again to see that it is not carried out twice."""

from dataclasses import dataclass, replace

import pytest
from django.db import connection
from django.utils import timezone
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from apps.core.commands import Command
from apps.core.errors import BusinessError
from apps.demo.play import play as play_demo
from apps.ops.models import Upgrade
from config import __version__
from tests.factories import PASSWORD
from tests.helpers import everything, statements


@dataclass
class Repeat:
    """What happened when a demo request was sent again, and again with another payload."""

    same_result: bool
    writes: list
    changed_payload: str


def repeat(run, command, ctx, target, inputs, first):
    before = everything() if command.keyed_last else None
    with statements() as seen:
        again = run(command, ctx, target, inputs)
    if before:
        # It meets its key last and rolls back, so what counts is what stays.
        writes = [table for table, rows in everything().items() if rows != before[table]]
    else:
        # Claiming the key is the one write that is tried.
        writes = [sql for sql in seen if not sql.startswith("SELECT") and "idempotency_record" not in sql]
    try:
        run(command, replace(ctx, expected_version=10**6), target, inputs)
    except BusinessError as error:
        return Repeat(again.replayed and again.result in (first.result, None), writes, error.code)
    return Repeat(False, writes, "accepted")


def play():
    """Gives the codes of the commands that ran, with a `Repeat` for those that had a key."""
    played, run = {}, Command.run

    def observed(command, ctx, target, inputs, *args, **options):
        outcome = run(command, ctx, target, inputs, *args, **options)
        keyed = ctx.request_id and not command.saga and not connection.in_atomic_block
        if not played.get(command.code):
            played[command.code] = repeat(run, command, ctx, target, inputs, outcome) if keyed else None
        return outcome

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Command, "run", observed)
        play_demo(PASSWORD)
    add_what_an_install_has()
    return played


def add_what_an_install_has():
    """The tables that the demo leaves to `upgrade` and to beat. With them every page has a record to show."""
    Upgrade.objects.create(
        release=__version__, kind=Upgrade.Kind.INSTALL, status=Upgrade.Status.SUCCEEDED, started_at=timezone.now()
    )
    every = IntervalSchedule.objects.create(every=3, period=IntervalSchedule.SECONDS)
    PeriodicTask.objects.create(name="core.deliver_events", task="fengcang.run_job", interval=every)
