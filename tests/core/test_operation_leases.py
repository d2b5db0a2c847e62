from datetime import timedelta

import pytest
from django.db.models import F

from apps.core import clock
from apps.core.background import leases
from apps.core.operations import running, verification
from apps.core.operations.commands import start_verification
from apps.core.operations.models import Operation
from tests.factories import superuser
from tests.helpers import by, corrupt, fresh

pytestmark = pytest.mark.django_db


def test_a_check_of_large_books_is_not_taken_for_a_dead_worker(monkeypatch):
    def slow():
        Operation.objects.update(lease_until=F("lease_until") - leases.LENGTH - timedelta(minutes=30))
        return {"check": [str(taken) for taken in running.due_operations(clock.now())]}

    monkeypatch.setattr(verification, "verify", slow)
    operation = start_verification(by(superuser()))
    running.carry_out(by(None), operation)
    assert fresh(operation).status == "succeeded"


def test_a_worker_that_stalls_as_it_starts_does_not_adopt_its_successors_lease(monkeypatch):
    def stall():
        corrupt(operation, lease_owner="successor")
        Operation.refresh_from_db(operation)

    operation = start_verification(by(superuser()))
    monkeypatch.setattr(operation, "refresh_from_db", stall)
    running.carry_out(by(None), operation)
    assert (fresh(operation).status, fresh(operation).progress_total) == ("running", 0)
