import threading

import pytest
from django.db import OperationalError

from apps.accounts.models import User
from apps.catalog.commands import adjust_stock
from apps.catalog.models import Sku, StockFlow
from apps.core.commands import Context, locks, transact
from apps.core.commands.locks import LockOrderError
from apps.core.models import AuditLog, IdempotencyRecord, OutboxEvent, StateTransition
from apps.core.records.base import ImmutableError
from apps.places.commands import disable_warehouse
from apps.places.models import Warehouse
from tests.factories import BuyerFactory, SkuFactory, WarehouseFactory, superuser
from tests.helpers import by, everything, fresh, race, refused

pytestmark = pytest.mark.django_db


def test_a_command_leaves_its_transition_and_audit_entry():
    ctx = by(superuser(), request_id="r1", ip="127.0.0.1")
    warehouse = disable_warehouse(ctx, WarehouseFactory(), reason="Moving")
    move, audit = StateTransition.objects.get(), AuditLog.objects.get()
    assert (move.from_status, move.to_status, move.aggregate_version) == ("enabled", "disabled", warehouse.version)
    assert (audit.before_snapshot, audit.after_snapshot) == ({"status": "enabled"}, {"status": "disabled"})
    assert (audit.operator_id, audit.reason, audit.request_id, audit.ip) == (ctx.actor.pk, "Moving", "r1", "127.0.0.1")


def test_a_refusal_writes_nothing_and_leaves_its_key_free():
    sku, ctx = SkuFactory(), by(superuser(), request_id="key")
    before = everything()
    with refused("INSUFFICIENT_STOCK"):
        adjust_stock(ctx, sku, change=-1, reason="Spoiled")
    assert everything() == before
    assert adjust_stock(ctx, sku, change=1, reason="Found").stock == 1


def test_a_key_belongs_to_one_actor_and_one_target_and_is_compared_exactly():
    sku = SkuFactory()
    for actor, key in (("root", "abc"), ("root", "ABC"), ("root", "abc "), ("root", "ábc"), ("second", "abc")):
        adjust_stock(by(superuser(actor), request_id=key), sku, change=1, reason="Found")
    assert fresh(sku).stock == IdempotencyRecord.objects.count() == 5
    with refused("IDEMPOTENCY_CONFLICT"):
        adjust_stock(by(superuser(), request_id="abc"), SkuFactory(), change=1, reason="Found")


def test_events_commit_or_vanish_with_their_transaction():
    def work(ctx):
        ctx.emit("something.happened", SkuFactory())
        ctx.flush()
        raise RuntimeError

    with pytest.raises(RuntimeError):
        transact(Context(), work)
    assert not OutboxEvent.objects.exists()


def test_a_stale_row_cannot_be_stored():
    sku = SkuFactory()
    fresh(sku).store(Context())
    with refused("VERSION_CONFLICT"):
        sku.store(Context())


def rename(ctx, row):
    locked = ctx.lock_row(type(row), row.pk)
    locked.name = "Renamed"
    return locked


@pytest.mark.parametrize("factory", [SkuFactory, BuyerFactory])
@pytest.mark.parametrize(
    "forgetful",
    [
        rename,
        lambda ctx, row: rename(ctx, row) and None,
        lambda ctx, row: (rename(ctx, row) and None, ctx.lock_row(type(row), row.pk)),
        lambda ctx, row: ctx.do_last(lambda: rename(ctx, row)),
        lambda ctx, row: rename(ctx, row).save(update_fields=[]),
        lambda ctx, row: setattr(*ctx.lock_where(type(row), only=("is_active",), id=row.pk), "name", "Renamed"),
    ],
    ids=["kept", "dropped", "dropped and locked again", "in the last step", "saved in part", "never read"],
)
def test_a_locked_row_that_was_changed_and_not_stored_rolls_everything_back(factory, forgetful):
    row = factory()

    def work(ctx):
        ctx.emit("test.event", row)
        return forgetful(ctx, row)

    before = everything()
    with pytest.raises(locks.UnsavedChangesError, match=f"#{row.pk}: name changed"):
        transact(Context(), work)
    assert everything() == before


def test_a_change_is_noticed_among_more_rows_than_are_kept(monkeypatch):
    monkeypatch.setattr(locks, "SWEEP_EVERY", 1)
    first, *others = BuyerFactory.create_batch(4)

    def work(ctx):
        rename(ctx, first)
        for other in others:
            ctx.lock_row(User, other.pk)

    with pytest.raises(locks.UnsavedChangesError):
        transact(Context(), work)


def test_a_row_that_was_stored_or_deleted_has_nothing_unsaved():
    kept, gone = SkuFactory.create_batch(2)
    transact(Context(), lambda ctx: (rename(ctx, kept).store(ctx), rename(ctx, gone).delete()))
    assert list(Sku.objects.values_list("name", flat=True)) == ["Renamed"]


def test_a_status_cannot_be_assigned():
    with pytest.raises(AttributeError):
        WarehouseFactory().status = "disabled"


def test_journals_refuse_update_and_delete():
    SkuFactory(stocked=1)
    for model in (StockFlow, AuditLog):
        row = model.objects.first()
        for change in (row.save, row.delete, model.objects.all().delete, model.objects.update):
            with pytest.raises(ImmutableError):
                change()


def test_locks_out_of_order_or_through_a_join_are_a_bug():
    sku, warehouse = SkuFactory(), WarehouseFactory()
    with pytest.raises(LockOrderError, match="Warehouse locked after Sku"):
        transact(Context(), lambda ctx: [ctx.lock_row(Sku, sku.pk), ctx.lock_row(Warehouse, warehouse.pk)])
    with pytest.raises(LockOrderError, match="join"):
        transact(Context(), lambda ctx: ctx.lock(Sku.objects.filter(product__name="x")))


@pytest.mark.django_db(transaction=True)
def test_locks_need_a_transaction_and_a_lock_timeout_is_a_refusal():
    with pytest.raises(LockOrderError, match="outside"):
        Context().lock(Sku.objects.all())

    def time_out(ctx):
        raise OperationalError(1205, "Lock wait timeout exceeded")

    with refused("BUSY"):
        transact(Context(), time_out)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("nested", [False, True])
def test_a_real_deadlock_is_retried(nested):
    skus, both_hold_one, attempts = SkuFactory.create_batch(2), threading.Barrier(2), []

    def cross(first, second):
        def work(ctx):
            attempts.append(first)
            ctx.lock_row(Sku, first.pk).store(ctx)
            if attempts.count(first) == 1:
                both_hold_one.wait(30)
            ctx.lock_row(Sku, second.pk).store(ctx)

        return lambda: transact(Context(), (lambda ctx: transact(ctx, work)) if nested else work)

    assert race([cross(*skus), cross(*reversed(skus))]) == [None, None]
    assert (len(attempts), [fresh(sku).version for sku in skus]) == (3, [3, 3])
