"""Recalls of lots of every origin: their buyers' refunds, their holders' credits, and who bears the cost."""

from datetime import timedelta

from apps.accounts.models import Merchant
from apps.catalog.models import Lot
from apps.cloud.activities.models import Batch
from apps.cloud.payables.models import Adjustment
from apps.cloud.settlement import commands as settlement
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.supply.models import Supply
from apps.incidents.models.recalls import Recall, RecallClaim
from apps.incidents.recall import claims, commands
from apps.orders.models import Order
from tests.simulation.lines.lots import a_lot_that_was_sold, compare_spread
from tests.simulation.lines.parcels import shipper
from tests.simulation.model.books import expect
from tests.simulation.registry import Line, fen, follows, hears, read, shown

line = Line("recalls")
# At most two recalls start in this time, so that the other lines get their work done.
PAUSE = timedelta(days=8)
WORDS = {"reason": "Residue found", "message": "Please do not eat these."}
STARTS = {"stock": commands.recall_lot, "supply": commands.recall_supply, "harvest": commands.recall_output}


@line.action(0.5)
def recall(world):
    recent = {lot.recalled_at for lot in world.all_of(Lot) if lot.recalls and world.now - lot.recalled_at < PAUSE}
    world.seldom_if(len(recent) > 1)
    lot = a_lot_that_was_sold(world)
    world.seldom_if(lot.recalls)
    command, row = STARTS[lot.origin], Lot.objects.get(pk=lot.id)
    if row.merchant_id in world.clerks and world.chance(0.2):
        world.send(commands.recall_own_lot, shipper(world, row.merchant_id), lot=row, **WORDS)
    else:
        world.send(
            command, world.maker, row if lot.origin == "stock" else command.target_model.objects.get(lot=row), **WORDS
        )
    pk = Recall.objects.latest("pk").pk
    world.known[Recall, pk] = lot
    for each in lot.family:
        each.recalled_at = each.recalled_at if each.recalls else world.now
        each.recalls.add(pk)
    world.follow()
    compare_spread(world, lot)
    world.mishaps[f"recalls of a {lot.origin} lot"] += 1


def _still_due(world, lots):
    return [
        pk
        for (kind, pk), order in world.known.items()
        if kind is Order and order.purse is not None and order.recalled(lots)
    ]


def answer(world, command):
    order = Order.objects.get(pk=world.one_of(_still_due(world, [lot for lot in world.all_of(Lot) if lot.recalls])))
    world.seldom_if(RecallClaim.objects.filter(order=order, status=RecallClaim.Status.WAITING).exists())
    world.send(command, order.user, order)


line.action(1.5)(lambda world: answer(world, claims.claim_refund))
line.action(0.4)(lambda world: answer(world, claims.decline_refund))
line.routine(0.6, claims.refund_all)
line.routine(2, settlement.approve_recall_credits, "checker", {"recall_credited_at__isnull": False})
line.routine(0.6, commands.finish_recall, remark="Destroyed")
line.routine(0.15, commands.call_off_recall)


@follows(Recall, "finish")
def finished(world, pk):
    lots = world.known[Recall, pk].family
    declined = RecallClaim.objects.filter(status=RecallClaim.Status.DECLINED).values_list("order", flat=True)
    expect(set(_still_due(world, lots)) <= set(declined), "a recall ended while a buyer had no outcome")
    in_stock = sum(units for item, units in world.books["stock"].items() if item.lot in lots)
    expect(not in_stock, "a recall ended with its goods in stock")
    for batch in world.all_of(Batch):
        expect(
            batch.lot not in lots or not batch.consignment or batch.consignment.closed_at, "holders were left unpaid"
        )


@follows(Recall, "call_off")
def called_off(world, pk):
    for lot in world.all_of(Lot):
        lot.recalls.discard(pk)


@hears("batch.recalled")
def consignment_ended(world, pk):
    world.known[Batch, pk].consignment.end_by_recall(world.now)


@follows(Batch, "close")
def closed(world, pk):
    if consignment := world.known[Batch, pk].consignment:
        consignment.closed_at = world.now


def _cost(batch):
    return 0 if batch.supply.is_own else batch.consignment.recall_cost(read(Batch, batch.id, "recalled_at"))


@follows(Adjustment, "finish", "reject")
def charge_decided(world, pk):
    """A request is for the cost so far. That a batch's requests add up to all of it is checked later."""
    cause, batch_id, target_id, status, debit, credit = read(
        Adjustment, pk, "cause", "batch", "target_id", "status", "debit_amount", "credit_amount"
    )
    if cause != Adjustment.Cause.RECALL:
        return
    if batch_id:
        batch = world.known[Batch, batch_id]
        ours, supply, cost = batch.consignment, batch.supply, _cost(batch)
    else:
        ours = supply = world.known[Supply, target_id]
        cost = 0 if supply.is_own else supply.lot.refunded_in_shop[Merchant.platform().pk]
    if status == Adjustment.Status.REJECTED:
        ours.let_off += fen(debit)
        return
    expect(bool(debit) == bool(supply.lot.recalls), "a supplier was charged without a recall, or repaid during one")
    expect(debit or fen(credit) == ours.charged, "a supplier got back another sum than it was charged")
    amount = fen(debit - credit)
    expect(ours.charged + ours.let_off + amount <= cost, "a supplier was charged more than a recall cost")
    ours.charged += amount
    world.books["merchant"][supply.goods.merchant] -= amount
    world.books["gained"][batch_id or "cloud"] += amount


@shown("recall costs")
def costs(world):
    """Of the batches whose holders are paid, and whose last request is decided."""
    expected, requests = world.books["recall costs"], Adjustment.objects.filter(cause=Adjustment.Cause.RECALL)
    waiting = {*requests.filter(status__in=Adjustment.OPEN).values_list("batch", flat=True)}
    credits = LedgerRow.objects.filter(ledger_type="recall_credit", ledger_status__in=["pending_review", "frozen"])
    waiting.update(credits.values_list("batch", flat=True))
    expected.clear()
    for batch in world.all_of(Batch):
        if not ((ours := batch.consignment) and batch.lot.recalls):
            continue
        is_spared = ours.closed_before(batch.lot.recalled_at)
        expect(ours.is_ended_by_recall or is_spared, f"the recalled batch {batch.id} goes on")
        if ours.closed_at and batch.id not in waiting:
            expected[batch.id] = _cost(batch)
            yield batch.id, ours.charged + ours.let_off
