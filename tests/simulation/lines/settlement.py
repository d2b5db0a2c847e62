"""The nodes, and what staff do to their ledger rows."""

from apps.cloud.activities.models import Batch
from apps.cloud.payables import commands as adjustments
from apps.cloud.payables.models import Adjustment
from apps.cloud.purchases.models import Purchase
from apps.cloud.settlement import commands
from apps.cloud.settlement.models import LedgerRow
from tests.simulation.lines.freezes import frozen_ids
from tests.simulation.lines.wallets import take_out
from tests.simulation.model.books import expect
from tests.simulation.registry import Line, fen, follows, hears, read, shown, yuan

line = Line("settlement")


@hears("batch.milestone_settled")
def node_ran(world, pk):
    world.known[Batch, pk].consignment.run_nodes(up_to=read(Batch, pk, "settled_milestone"))


@follows(Batch, "start_buyback", "close")
def final_node_ran(world, pk):
    consignment = world.known[Batch, pk].consignment
    if consignment and not consignment.is_final:
        consignment.finish(world.now)


def _our_row(world, row):
    holder = world.known[Purchase, row.holding.cloud_order_item_id]
    return holder.batch.consignment, (holder, row.milestone, row.ledger_type)


@line.action(3)
def void(world):
    row = world.send(
        commands.void_ledger_row,
        world.maker,
        world.pick(commands.void_ledger_row, batch__ownership_cutover_at=None),
        reason="Doubtful",
    )
    consignment, key = _our_row(world, row)
    consignment.void(*key)


@line.action(0.8)
def adjust(world):
    """Taking a payment back costs its holder the row. After the final node, replacing one changes nothing."""
    row = world.pick(adjustments.adjust_ledger_row, holding__isnull=False, corrects=None)
    consignment, key = _our_row(world, row)
    replacing = ["wrong_amount" if row.status == "settled" else "void"] if consignment.is_final else []
    action = world.one_of(["duplicate", "payment_revoked", *replacing])
    if world.chance(0.3):
        # So that the debit finds too little.
        take_out(world, row.user, fen(row.user.wallet.withdrawable))
    asked = {"action": action, "reason": "Checked", "evidence": "Bank line 7"}
    adjustment = world.send(adjustments.adjust_ledger_row, world.maker, row, **asked)
    world.known[Adjustment, adjustment.pk] = (
        "wallet",
        row.user_id,
        0 if action in replacing else consignment.rows[key],
    )


@line.action(0.2)
def record_cost(world):
    amount, batch = world.random.randint(1, 9999), world.pick(commands.record_cost)
    world.send(commands.record_cost, world.maker, batch, cost_type="other", amount=yuan(amount), remark="Ice")
    world.books["paid outside"][batch.pk] += amount


@line.action(4)
def unfreeze(world):
    command = world.one_of([commands.unfreeze_batch, commands.unfreeze_holding, commands.unfreeze_ledger_row])
    row = world.pick(command, pk__in=frozen_ids("posting", command.target_model))
    world.send(command, world.maker, row, reason="Cleared")


line.routine(3, commands.approve_ledger_row, "checker")
line.routine(2, commands.refuse_ledger_row, "checker")
line.routine(0.3, commands.freeze_batch, where={"status__in": Batch.SETTLING})
line.routine(0.3, commands.freeze_holding, where={"status__in": ["consigning", "settling"]})
line.routine(0.5, commands.freeze_ledger_row)


@shown("earned")
def ledger(world):
    stopped = frozen_ids("posting", Batch)
    for batch in world.all_of(Batch):
        if batch.consignment and batch.id not in stopped:
            expect(not batch.consignment.nodes_due, f"batch {batch.id} has missed a milestone")
            expect(batch.consignment.is_final or world.now < batch.consignment.grace_ends_at, "a final node is late")
    for row in LedgerRow.objects.exclude(holding=None).exclude(counts_as="").exclude(ledger_status="void"):
        yield (row.batch_id, row.user_id, row.counts_as), fen(row.signed_amount)
