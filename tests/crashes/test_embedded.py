"""The default install: SQLite, and folders for a broker. Every process is killed at once."""

import pytest

from tests.crashes.clients import NO_REPLY
from tests.crashes.holds import assert_taken_over_and_finished, hold_a_posting, hold_an_operation
from tests.crashes.stack import end_leases

pytestmark = pytest.mark.process
SETTLEMENTS = 1


def test_what_was_in_flight_is_finished_once_after_a_restart(stack, business):
    with business.load.running() as load:
        runs = [hold_an_operation(stack, business)[1]]
        stack.catch("half a move", "unanswered payment", "unanswered order")
        runs.append(hold_a_posting(stack, business)[1])  # Last: it has the only write lock.
        for program in stack.programs:
            program.kill()
        stack.release()
        (stack.folder / "broker/0_cut-short.celery.msg").touch()  # As when beat dies while it writes one.
        stack.await_pulses()
        end_leases()
    assert (load.setbacks(), stack.exits) == ({NO_REPLY}, [])
    assert load.replayed() >= {"pay", "purchases"}
    business.check()
    for run in runs:
        assert_taken_over_and_finished(run)
