"""What suppliers are owed: charges, disputes, statements and adjustments."""

from apps.cloud.payables import commands
from apps.cloud.payables.models import Adjustment, Payable
from apps.cloud.purchases.models import Purchase
from tests.simulation.registry import Line, follows, read, yuan

line = Line("payables")
UNSTATED = {"kind": Payable.Kind.SUPPLY, "ledger_status__in": Payable.UNSTATED}


@line.action(0.8)
def charge(world):
    payable = world.pick(commands.charge_merchant, **UNSTATED)
    ours = world.known[Purchase, payable.cloud_order_item_id]
    amount = world.up_to(ours.owed // 3)
    world.send(commands.charge_merchant, world.maker, payable, kind="quality", amount=yuan(amount), reason="Damp")
    ours.charge(amount)


@line.action(2)
def resolve_dispute(world):
    payable = world.pick(commands.resolve_dispute, dispute_status=Payable.Dispute.OPEN)
    if payable.kind == Payable.Kind.RECALL:
        world.send(commands.resolve_dispute, world.checker, payable, waived=yuan(0), reason="It stands")
        return
    ours = world.known[Purchase, payable.cloud_order_item_id]
    waived = world.random.randint(0, ours.charges) if payable.status in Payable.UNSTATED else 0
    world.send(commands.resolve_dispute, world.checker, payable, waived=yuan(waived), reason="Looked into")
    ours.charge(-waived)


@follows(Payable, "enter_statement")
def stated(world, pk):
    kind, purchase = read(Payable, pk, "kind", "cloud_order_item")
    if kind == Payable.Kind.SUPPLY:
        world.known[Payable, pk] = world.known[Purchase, purchase].enter_statement(world.now)


@line.action(0.4)
def take_back_a_duplicate(world):
    payable = world.pick(commands.adjust_payable, kind=Payable.Kind.SUPPLY, ledger_status=Payable.Status.SETTLED)
    asked = {"action": "duplicate", "reason": "Paid by hand too", "evidence": "Bank line 9"}
    adjustment = world.send(commands.adjust_payable, world.maker, payable, **asked)
    world.known[Adjustment, adjustment.pk] = ("merchant", payable.merchant_id, world.known[Payable, payable.pk])


@follows(Adjustment, "finish")
def adjusted(world, pk):
    """Those that nobody asked for follow a refund, which the model has already counted."""
    if asked := world.known.get((Adjustment, pk)):
        kind, owner, debit = asked
        world.books[kind][owner] -= debit
        world.books["gained"][read(Adjustment, pk, "batch")] += debit


line.routine(0.5, commands.dispute_payable)
line.routine(0.3, commands.freeze_payable)
line.routine(2, commands.unfreeze_payable)
line.routine(4, commands.approve_adjustment, "checker")
line.routine(0.5, commands.reject_adjustment, "checker")
line.routine(0.3, commands.withdraw_adjustment)
line.routine(1, commands.execute_adjustment)
