"""These tests loop over the registries on one demo database, so new commands and pages are covered unasked."""

from dataclasses import dataclass, replace

import pytest
from django.core.management import call_command
from django.db import connection

from apps.console import demo
from apps.core.commands import Command
from apps.core.errors import BusinessError
from tests.factories import PASSWORD
from tests.support import everything, statements


@dataclass
class Repeat:
    """What happened when a demo request was sent again, and again with another payload."""

    same_result: bool
    writes: list
    changed_payload: str


def repeat(run, command, ctx, target, inputs, first):
    before = everything() if command.locks_last else None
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


@pytest.fixture(scope="package")
def repeats(django_db_setup, django_db_blocker):
    """Plays the demo. Gives the codes of the commands that ran, with a `Repeat` for those that had a key."""
    played, run = {}, Command.run

    def observed(command, ctx, target, inputs, *args, **options):
        outcome = run(command, ctx, target, inputs, *args, **options)
        keyed = ctx.request_id and not command.saga and not connection.in_atomic_block
        if not played.get(command.code):
            played[command.code] = repeat(run, command, ctx, target, inputs, outcome) if keyed else None
        return outcome

    with django_db_blocker.unblock(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(Command, "run", observed)
        demo.play(PASSWORD)
    yield played
    with django_db_blocker.unblock():
        call_command("flush", interactive=False, verbosity=0)


@pytest.fixture(autouse=True)
def on_the_demo(repeats, db):
    pass
