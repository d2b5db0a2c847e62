from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from apps.core import clock
from apps.core.background import jobs, marks
from apps.core.models import Mark
from apps.fulfillment.commands import cancel_fulfillment
from apps.incidents.recall.commands import recall_supply
from tests.cloud import cycle
from tests.fulfillment.deliveries import paid_for, told  # noqa: F401
from tests.helpers import by, fresh, run_jobs

pytestmark = pytest.mark.django_db


def test_a_mark_that_is_made_during_a_check_outlives_it(monkeypatch):
    def keeper(ids):
        marks.mark("topic", [1], clock.now())
        return [2]

    monkeypatch.setitem(marks.MARK_KEEPERS.entries, "topic", keeper)
    marks.mark("topic", [1, 2, 3], clock.now())
    marks.clear_finished(by(None), ids=list(Mark.objects.values_list("pk", flat=True)))
    assert sorted(Mark.objects.values_list("target_id", flat=True)) == [1, 2]
    assert [mark.target_id for mark in marks.to_check(clock.now())] == [1]


def test_a_backlog_comes_in_order_and_without_what_has_ceased_to_be_due(monkeypatch):
    monkeypatch.setattr(jobs, "CHUNK", 2)
    monkeypatch.setattr(jobs, "READ_AHEAD", 4)
    marks.mark("topic", range(7), clock.now() - timedelta(seconds=1))
    ids = sorted(Mark.objects.values_list("pk", flat=True))
    chunks = jobs.chunks_due(marks.to_check(clock.now()), ids[0])
    assert next(chunks) == ids[1:3]
    Mark.objects.filter(pk=ids[3]).delete()
    assert list(chunks) == [[ids[4]], ids[5:]]


@pytest.mark.usefixtures("told")
def test_the_upgrade_marks_the_work_that_was_open_before_there_were_marks(time):
    batch = cycle.consigning_batch(time)
    order = cycle.received(batch, 1)
    recall_supply(cycle.root(), cycle.accepted_supply(5), reason="Mould", message="Do not eat it.")
    run_jobs()
    delivery = paid_for()
    cancel_fulfillment(cycle.root(), fresh(delivery), reason="Spoiled")
    made = set(Mark.objects.values_list("topic", "target_id"))
    Mark.objects.all().delete()
    script = import_module("apps.incidents.migrations.0007_marks_of_earlier_work")
    script.mark_earlier_work(apps, SimpleNamespace(connection=connection))
    assert (len(made), set(Mark.objects.values_list("topic", "target_id"))) == (3, made)
    time.advance(days=8)
    assert (fresh(order).status, delivery.freight_orders.get().pay_status) == ("completed", "refunded")
    time.advance(hours=1)
    assert list(Mark.objects.values_list("topic", flat=True)) == ["recalled_lots"]
