"""Runs inside the processes under test. It can hold a thread at a chosen write, so that a kill lands right there."""

import os
import re
import time
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from celery.signals import after_task_publish, task_success
from django.apps import AppConfig
from django.db import connection, transaction
from django.db.backends.signals import connection_created

# One row each time that a consumer commits. No unique key, so that a second time would show.
TALLY = "crash_tally"
TALLIED = ("order.paid", "order.received", "top_up.credited")
# The jobs that each crash waits for. No other may take longer than `SLOWEST` to come round.
BRISK = ("resale.recognise_sales", "settlement.post", "overseas.resume_moves")
SLOWEST = timedelta(seconds=10)


@dataclass(frozen=True)
class Trap:
    """Once armed, it holds the first thread of a `program` that makes this `write`: at once, or after the commit."""

    name: str
    program: str
    write: str
    committed: bool = False


def traps():
    from apps.cloud.purchases.models import Purchase
    from apps.overseas.resources.models import Pallet
    from apps.wallets.models import Bill, TopUp

    every = (
        Trap("posting", "worker", f"INSERT INTO {Bill._meta.db_table}"),
        Trap("consumer", "worker", f"INSERT INTO {TALLY}"),
        Trap("consumed event", "worker", f"INSERT INTO {TALLY}", committed=True),
        Trap("row of an operation", "worker", f"UPDATE {TopUp._meta.db_table}", committed=True),
        Trap("flash order", "web", f"INSERT INTO {Purchase._meta.db_table}"),
        Trap("unanswered order", "web", f"INSERT INTO {Purchase._meta.db_table}", committed=True),
        Trap("unanswered payment", "web", f"INSERT INTO {Bill._meta.db_table}", committed=True),
        Trap("half a move", "web", f"UPDATE {Pallet._meta.db_table}", committed=True),
    )
    return {trap.name: trap for trap in every}


class Instruments(AppConfig):
    """Talks to the test through files: it renames `<trap>` to `<trap>@<process>`, and waits until that is gone."""

    name = "tests.crashes"

    def ready(self):
        from apps.core.background.jobs import JOBS
        from apps.core.background.outbox import consumer

        self.process, self.folder = os.environ["CRASH_PROCESS"], Path(os.environ["CRASH_SIGNALS"])
        self.traps = [trap for trap in traps().values() if self.process.startswith(trap.program)]
        for name, job in JOBS.items():
            JOBS.entries[name] = replace(job, every=timedelta(seconds=2) if name in BRISK else min(job.every, SLOWEST))
        for event_type in TALLIED:
            consumer(event_type, "crashes.tally")(partial(tally, event_type))
        connection_created.connect(self.watch)
        after_task_publish.connect(self.pulse)
        task_success.connect(self.pulse)

    def pulse(self, **details):
        (self.folder / f"{self.process}.pulse").touch()

    def watch(self, connection, **details):
        if self.spring not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, self.spring)

    def spring(self, execute, sql, *arguments):
        result = execute(sql, *arguments)
        opening = re.sub('[`"]', "", sql[:100]).lstrip()
        for trap in self.traps:
            if re.match(rf"{trap.write}\b", opening):
                transaction.on_commit(partial(self.hold, trap)) if trap.committed else self.hold(trap)
        return result

    def hold(self, trap):
        try:
            held = (self.folder / trap.name).rename(self.folder / f"{trap.name}@{self.process}")
        except FileNotFoundError:
            return
        while held.exists():
            time.sleep(0.05)


def tally(event_type, ctx, aggregate, payload):
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {TALLY} VALUES (%s, %s)", [event_type, aggregate.pk])
