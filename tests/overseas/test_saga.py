from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from apps.core.commands import transactions
from apps.core.models import OutboxEvent
from apps.overseas.inventory import commands, gateway
from apps.overseas.inventory.models import Flow, Move, RepairCase
from apps.overseas.inventory.moving import saga
from apps.overseas.resources.commands import delete_location
from apps.overseas.resources.models import Pallet
from apps.overseas.resources.reservations import Want
from tests.helpers import assert_consistent, by, corrupt, fresh, refused, statements
from tests.overseas.site import Site, buckets, physical, places, state


class Killed(BaseException):
    """The process dies: no handler of ours gets to run."""


def fail_at(monkeypatch, step, when, error):
    """Fail just before or after the commit of the `step`th transaction from now."""
    real, calls = transactions.transact, []

    def faulty(ctx, work):
        calls.append(work)
        mine = len(calls) == step

        def then_fail(ctx):
            work(ctx)
            raise error

        result = real(ctx, then_fail if mine and when == "before" else work)
        if mine:
            raise error
        return result

    for module in ("gateway", "moving.saga", "moving.request"):
        monkeypatch.setattr(f"apps.overseas.inventory.{module}.transact", faulty)
    return calls


def let_jobs_finish(time):
    for _ in range(saga.MAX_ATTEMPTS + 1):
        Move.objects.exclude(lease_until=None).update(lease_until=timezone.now() - timedelta(seconds=1))
        time.advance(hours=2)


def stuck(site, pallet, target):
    with refused("MOVE_IN_PROGRESS"):
        site.move(pallet, target, key="k")
    return pallet.moves.latest("pk")


@pytest.mark.parametrize(
    ("when", "error"),
    [
        ("before", ConnectionError),
        ("after", Killed),
        *(pytest.param(*rest, marks=pytest.mark.soak) for rest in (("before", Killed), ("after", ConnectionError))),
    ],
)
@pytest.mark.parametrize("step", [1, 2, 3, 4])
def test_a_fault_at_any_step_ends_consistent(site, time, monkeypatch, step, when, error):
    pallet = site.received()
    calls = fail_at(monkeypatch, step, when, error)
    try:
        site.move(pallet, "D111")
    except (error, saga.BusinessError):
        assert_consistent()  # An open move accounts for any difference.
    assert len(calls) >= step
    let_jobs_finish(time)
    never_recorded = (step, when) == (1, "before")
    assert places(pallet) == ({"RECEIVING"} if never_recorded else {"D111"})
    assert [move.status for move in Move.objects.all()] == ([] if never_recorded else ["LOCAL_COMMITTED"])
    assert Flow.objects.filter(flow_type="MOVE").count() == (0 if never_recorded else 1)
    assert (buckets(pallet), RepairCase.objects.count()) == ({"available": 10}, 0)
    assert_consistent()


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_kill_at_any_step_of_compensation_still_ends_compensated(site, time, stock_is_down, monkeypatch, step, when):
    pallet = site.received()
    move = stuck(site, pallet, "D111")
    corrupt(move, failure_count=saga.FORWARD_ATTEMPTS)
    fail_at(monkeypatch, step, when, Killed)
    with pytest.raises(Killed):
        commands.resume_move(by(site.boss), move)
    let_jobs_finish(time)
    assert (fresh(move).status, places(pallet), site.slot("D111").status) == ("COMPENSATED", {"RECEIVING"}, "IDLE")
    assert_consistent()


def test_a_move_that_keeps_failing_returns_to_a0_past_its_gates(time, request):
    site = Site("D111", "D112", overflow_warn_count=1, overflow_limit=1)
    pallet, other = site.received(at="A0"), site.received()
    recover = request.getfixturevalue("stock_is_down")
    move = stuck(site, pallet, "D111")
    gateway.transition(by(None), "fill", other.pk, version=1, target_id=site.slot("A0").pk, override=True)
    let_jobs_finish(time)
    assert (fresh(move).status, fresh(move).failure_count, places(pallet)) == ("COMPENSATED", 3, {"A0"})
    with refused("MOVE_UNDONE"):
        site.move(pallet, "D111", key="k")
    recover()
    assert site.move(pallet, "D111").status == "LOCAL_COMMITTED"


def test_compensation_needs_the_old_slot_to_be_free(site, time, request):
    pallet, other = site.received(at="D111"), site.received()
    request.getfixturevalue("stock_is_down")
    move = stuck(site, pallet, "D112")
    gateway.transition(by(None), "take", other.pk, version=1, target_id=site.slot("D111").pk)
    let_jobs_finish(time)
    assert (fresh(move).status, state(pallet).block_reason) == ("RECONCILIATION_REQUIRED", "RECONCILIATION_REQUIRED")
    assert "D111 already holds a pallet" in pallet.repairs.get().remark
    assert OutboxEvent.objects.filter(
        event_type="overseas.repair_needed", aggregate_id=pallet.repairs.get().pk
    ).exists()


def test_a_side_that_never_answers_ends_in_the_repair_queue(site, time, monkeypatch):
    pallet = site.received()
    monkeypatch.setattr(gateway, "transition", lambda *args, **kwargs: 1 / 0)
    move = stuck(site, pallet, "D111")
    with refused("LOCATION_IN_USE"):
        delete_location(by(site.boss), site.slot("D111"))
    let_jobs_finish(time)
    assert (fresh(move).status, pallet.repairs.get().finding_codes) == ("RECONCILIATION_REQUIRED", "STUCK_MOVE")


def test_an_open_move_keeps_other_work_off_the_pallet(site, request):
    pallet = site.received(at="D111")
    request.getfixturevalue("stock_is_down")
    stuck(site, pallet, "D112")
    for attempt in (
        lambda: site.move(pallet, "D111"),
        lambda: commands.allocate(by(site.worker), site.order()),
        lambda: commands.add_pallet(by(site.worker), site.plan(), pallet_code=pallet.pallet_code),
        lambda: commands.split(by(site.boss), pallet.positions.get(), quantity=1, reason="x"),
    ):
        with refused("MOVE_IN_PROGRESS"):
            attempt()
    assert physical(pallet).locks.filter(status="ACTIVE").count() == 1


def test_a_worker_that_lost_its_lease_stores_nothing(site, monkeypatch):
    pallet = site.received()
    fail_at(monkeypatch, 1, "after", Killed)
    with pytest.raises(Killed):
        site.move(pallet, "D111")
    slow = Move.objects.get()
    assert commands.resume_move(by(site.boss), slow).status == "PREPARED"  # Still leased.
    corrupt(slow, lease_until=timezone.now())
    assert commands.resume_move(by(site.boss), slow).status == "LOCAL_COMMITTED"
    assert saga.drive(by(None), slow).status == "LOCAL_COMMITTED"
    assert (Flow.objects.filter(flow_type="MOVE").count(), physical(pallet).version) == (1, 2)


def test_the_gateway_refuses_to_be_called_inside_a_transaction(site):
    pallet = site.received()
    with pytest.raises(gateway.InsideTransactionError), transaction.atomic():
        site.move(pallet, "D111")


@pytest.mark.django_db(transaction=True)
def test_no_transaction_or_foreign_key_spans_the_two_sides():
    touched = {}

    def watch(execute, sql, params, many, context):
        if connection.in_atomic_block:
            sides = touched.setdefault(connection.atomic_blocks[0], set())
            sides.update(side for side in ("wh_", "ll_") if f'"{side}' in sql.replace("`", '"').replace("INTO ", '"'))
        return execute(sql, params, many, context)

    site = Site("D111")
    with connection.execute_wrapper(watch):
        pallet = site.received(at="D111")
        commands.split(by(site.boss), pallet.positions.get(), quantity=1, reason="x")
        site.crowded(2)
        site.ship("MUG 9")
    assert {frozenset(sides) for sides in touched.values()} - {frozenset()} == {frozenset(["wh_"]), frozenset(["ll_"])}
    for model in Move._meta.app_config.get_models():
        assert "resources" not in {f.related_model._meta.app_label for f in model._meta.fields if f.is_relation}


def test_a_lock_whose_second_step_never_came_is_found_and_released(site, time):
    (claim,) = gateway.reserve(by(None), "lost", site.warehouse.pk, [Want(site.acme.pk, "P1", "D111")])
    assert gateway.reserve(by(None), "lost", site.warehouse.pk, [Want(site.acme.pk, "P1", "D111")]) == [claim]
    time.advance(minutes=5)
    assert not RepairCase.objects.exists()
    time.advance(minutes=15)
    commands.repair_pallet(by(site.boss), RepairCase.objects.get(finding_codes="ORPHAN_LOCK"), reason="Nothing there")
    assert (Pallet.objects.get().status, site.slot("D111").status) == ("RELEASED", "IDLE")
    assert_consistent()


def test_the_job_finds_a_disagreement_that_nobody_ran_into(site, time):
    pallet = site.received(at="D111")
    corrupt(pallet.positions.get(), warehouse_location_code="D112")
    time.advance(minutes=20)
    assert pallet.repairs.get().finding_codes == "STOCK"
    assert places(pallet) == {"D111", "D112"}  # Reported, not overwritten.


def test_repair_does_not_put_two_pallets_in_one_slot(site):
    pallet = site.received(at="D111")
    site.received(at="D112")
    case = commands.report_misplaced(by(site.worker), pallet, reason="Not here")
    for code, target in (("LOCATION_OCCUPIED", "D112"), ("INVALID_INPUT", "")):
        with refused(code):
            commands.repair_pallet(by(site.boss), case, location_code=target, reason="x")
    commands.repair_pallet(by(site.boss), case, location_code="RECEIVING", reason="At the dock")
    assert (state(pallet).putaway_status, site.slot("D111").status) == ("PENDING", "IDLE")


def test_statements_do_not_grow_with_positions(site):
    counts = []
    for positions, slot in ((1, "D111"), (200, "D112")):
        pallet = site.crowded(positions)
        with statements() as sql:
            site.move(pallet, slot)
        counts.append(len(sql))
    assert counts[0] == counts[1]
