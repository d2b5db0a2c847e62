"""Each critical transaction, ready to run: what it must lock and write, and what may run against it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from apps.cloud.activities import commands as activities
from apps.cloud.payables import commands as payables
from apps.cloud.purchases import commands as purchases
from apps.cloud.purchases.shipping.commands import pay_freight, refund_freight_order, send_freight_refund
from apps.cloud.resale.commands import recognise_sales
from apps.cloud.settlement import commands as settlement
from apps.core.commands import Context
from apps.farm.harvest.commands import allocate_output
from apps.farm.rights.allocating import reservation_token
from apps.incidents.plans.commands import run_step
from apps.orders import commands as orders
from apps.trace import commands as trace
from tests.cloud import cycle, offers
from tests.cloud.payables import books
from tests.factories import funded_buyer, superuser
from tests.farm import either_kind, rights
from tests.farm.harvest import season
from tests.fulfillment.flash import freight_order
from tests.helpers import by
from tests.incidents.remedies import cases
from tests.payments.fixtures import open_cashier
from tests.trace import archives


@dataclass
class Scene:
    """`act` takes a request key. Sent again, even under another key, it must do nothing; and so must each rival."""

    act: Callable
    # Names of models.
    locks: str
    writes: str
    rivals: list = field(default_factory=list)


SCENES = {}
STEPS, EVENTS = "StateTransition", "OutboxEvent"


def scene(build):
    SCENES[build.__name__] = build
    return build


def request(command, actor, *target, **inputs):
    return lambda key="": command(by(actor, request_id=key), *target, **inputs)


def callback(gateway, payment):
    """The provider's own transaction number is its key."""
    gateway.wechat.pay(open_cashier(gateway, payment))

    def notify(key=""):
        assert gateway.wechat.notify(payment).status_code in (200, 204)

    return notify


@scene
def flash_order(time, gateway):
    batch = cycle.batch_on_sale(2)
    cycle.ordered(batch, buyer=(buyer := funded_buyer()))
    mine, theirs = (
        request(purchases.place_flash_order, user, confirmation_token=cycle.token(user, batch))
        for user in (buyer, funded_buyer())
    )
    writes = f"GroupOrder Order OrderLine OrderBinding Purchase Batch PoolBalance UserQuota InventoryFlow {EVENTS}"
    return Scene(mine, "Batch PoolBalance UserQuota", writes, [theirs])


PAYING = "GroupOrder Order OrderBinding Purchase Batch"


@scene
def payment_by_balance(time, gateway):
    group = cycle.ordered(cycle.batch_on_sale()).group_order
    pay, cancel = (request(command, group.user, group) for command in (orders.pay_order, orders.cancel_order))
    return Scene(pay, f"{PAYING} Wallet", f"{PAYING} Payment Wallet Bill InventoryFlow {STEPS} {EVENTS}", [cancel])


@scene
def payment_by_callback(time, gateway):
    group = cycle.ordered(cycle.batch_on_sale()).group_order
    orders.pay_order(by(group.user), group, method="wechat_qr")
    notify = callback(gateway, group.user.payments.get())
    rivals = [request(command, group.user, group) for command in (orders.pay_order, orders.cancel_order)]
    return Scene(notify, f"{PAYING} Payment", f"{PAYING} Payment InventoryFlow {STEPS} {EVENTS}", rivals)


def cancelling(group, locks, writes):
    lapse = partial(orders.lapse_order, Context(now=group.expires_at), group)
    return Scene(
        request(orders.cancel_order, group.user, group),
        f"GroupOrder Order OrderBinding Batch PoolBalance {locks}",
        f"GroupOrder Order OrderBinding PoolBalance InventoryFlow {STEPS} {EVENTS} {writes}",
        [lapse, request(orders.pay_order, group.user, group)],
    )


@scene
def flash_cancellation(time, gateway):
    return cancelling(cycle.ordered(cycle.batch_on_sale()).group_order, "Purchase UserQuota", "Purchase UserQuota")


@scene
def resale_cancellation(time, gateway):
    group = cycle.resale_order(cycle.consigning_batch(time, [3]), 2)
    return cancelling(group, "Allocation Sku ResaleStock", "Allocation Sku StockFlow ResaleStock")


def by_default(purchase):
    return partial(purchases.consign_by_default, Context(now=purchase.choice_deadline_at), ids=[purchase.pk])


def choosing(first, second, result):
    purchase = offers.paid_with_choices()
    point = purchase.activity_product.pickup_points.get()
    choose = partial(request, purchases.choose_disposition, purchase.user, purchase, pickup_point_id=point.pk)
    writes = f"Purchase {result} PoolBalance InventoryFlow {STEPS} {EVENTS}"
    rivals = [choose(disposition=second), by_default(purchase)]
    return Scene(choose(disposition=first), "Purchase Batch PoolBalance", writes, rivals)


@scene
def choice_to_consign(time, gateway):
    return choosing("consign", "pickup", "Holding")


@scene
def choice_to_pick_up(time, gateway):
    return choosing("pickup", "consign", "Pickup")


@scene
def freight_payment(time, gateway):
    order = freight_order()
    notify = callback(gateway, pay_freight(by(order.user), order, method="wechat_qr").payment)
    return Scene(
        notify,
        "CloudFreightOrder Payment Purchase Batch",
        f"Payment CloudFreightOrder Purchase Fulfillment InventoryFlow {STEPS} {EVENTS}",
        [request(pay_freight, order.user, order), by_default(order.cloud_order_item)],
    )


@scene
def freight_refund(time, gateway):
    order = freight_order()
    refund_freight_order(by(None), pay_freight(by(order.user), order), reason="Sent late")
    writes = "Refund FreightRefund CloudFreightOrder Wallet Bill"
    return Scene(request(send_freight_refund, None, order), "CloudFreightOrder Payment Wallet", writes)


@scene
def inventory_close(time, gateway):
    batch, buyer = cycle.batch_on_sale(5), funded_buyer()
    cycle.paid(batch, 2)
    late = request(purchases.place_flash_order, buyer, confirmation_token=cycle.token(buyer, batch))
    activities.end_activity(cycle.root(), batch.activity)
    rows = "Activity ActivitySku Batch PoolBalance Supply"
    close = request(activities.close_inventory, None, batch.activity)
    return Scene(close, rows, f"{rows} InventoryFlow {STEPS} {EVENTS}", [late])


@scene
def batch_start(time, gateway):
    batch = cycle.batch_on_sale(5)
    purchase = cycle.paid(batch, 2)
    purchases.choose_disposition(by(purchase.user), purchase, disposition="consign")
    activities.close_inventory(Context(), activities.end_activity(cycle.root(), batch.activity))
    refund = request(orders.request_after_sale, purchase.user, purchase.order, kind="money_only", reason="Unwanted")
    start = request(purchases.start_batch, None, batch)
    return Scene(start, "Batch Holding", f"Batch Holding {STEPS} {EVENTS}", [refund])


@scene
def resale_allocation(time, gateway):
    lines = [{"sku_id": cycle.consigning_batch(time, [3]).resale_sku_id, "quantity": 2}]
    mine, theirs = (request(orders.place_order, funded_buyer(), lines=lines, address=cycle.ADDRESS) for _ in range(2))
    writes = "OrderLine OrderBinding Allocation Sku StockFlow ResaleStock Batch PoolBalance InventoryFlow"
    return Scene(mine, "Sku Batch PoolBalance ResaleStock", writes, [theirs])


def ripe_batch(time):
    batch = cycle.consigning_batch(time, [3, 7])
    cycle.received(batch, 6)
    time.skip(days=1)
    return batch


@scene
def effective_resale(time, gateway):
    writes = f"Allocation Batch Holding Progress InventoryFlow {STEPS} {EVENTS}"
    return Scene(request(recognise_sales, None, ripe_batch(time)), "Batch Allocation Holding", writes)


def past_two_milestones(time):
    batch = ripe_batch(time)
    return recognise_sales(Context(), batch)


@scene
def milestone(time, gateway):
    batch = past_two_milestones(time)
    return Scene(request(settlement.settle_milestones, None, batch), "Batch Holding", f"Batch LedgerRow {EVENTS}")


@scene
def buyback(time, gateway):
    batch = cycle.batch_in_buyback(time, [2, 3], sold=0)
    settlement.approve_buybacks(cycle.root(), batch)
    rows = "Buyback Batch Holding PoolBalance Sku"
    writes = f"{rows} StockFlow InventoryFlow LedgerRow {STEPS} {EVENTS}"
    return Scene(request(settlement.execute_buybacks, None, batch), rows, writes)


@scene
def buyer_posting(time, gateway):
    batch = past_two_milestones(time)
    settlement.settle_milestones(Context(), batch)
    post = request(settlement.post_ledger_rows, None, ids=list(batch.ledger_rows.values_list("pk", flat=True)))
    return Scene(post, "LedgerRow Holding Wallet", f"Wallet Bill FinancialPosting LedgerRow Holding {STEPS} {EVENTS}")


@scene
def merchant_posting(time, gateway):
    merchant = books.waiting_payable(time).merchant
    time.skip(days=9)
    payables.draw_up_statements(Context(), merchant)
    rows = "Statement Payable MerchantWallet"
    post = request(payables.post_statement, None, merchant.statements.get())
    return Scene(post, rows, f"{rows} MerchantBill FinancialPosting {STEPS} {EVENTS}")


def confirming(plan, asset, rows):
    reservation = rights.reserve(right := rights.paid_right(plan), asset)
    confirm = request(either_kind.confirm_allocation, superuser(), reservation, token=reservation_token(reservation))
    rivals = [
        request(either_kind.cancel, right.user, right, reason="Unwanted"),
        request(either_kind.release_reservation, superuser(), reservation),
    ]
    return Scene(confirm, f"{rows} {type(asset).__name__}", f"{rows} {STEPS} {EVENTS}", rivals)


@scene
def land_allocation(time, gateway):
    return confirming(rights.land_plan(plot := rights.plot()), plot, "LandOrder PlotOccupancy")


@scene
def animal_allocation(time, gateway):
    return confirming(rights.adoption_plan(animal := rights.animal()), animal, "AdoptionOrder AdoptionAllocation")


@scene
def share_allocation(time, gateway):
    return confirming(rights.adoption_plan(herd := rights.breeding_batch()), herd, "AdoptionOrder AdoptionAllocation")


@scene
def output_allocation(time, gateway):
    source, (tenant,) = season.garden("10")
    mine, another = (request(allocate_output, superuser(), season.passed(source, "15")) for _ in range(2))
    give_up = request(either_kind.give_up, tenant.user, tenant, quantity=Decimal(1), reason="Away")
    writes = f"OutputBatch LandOrder OutputAllocation OutputFlow Fulfillment {EVENTS}"
    return Scene(mine, "OutputBatch LandOrder", writes, [another, give_up])


@scene
def remedy_step(time, gateway):
    remedy = cases.offered(cases.failed_crop("10")[0], "refund")
    cases.answer(remedy)
    rows = "ExecutionStep Remedy PlanVersion Incident LandOrder Order Wallet"
    return Scene(request(run_step, None, remedy.steps.get()), rows, f"{rows} Refund Bill {STEPS} {EVENTS}")


@scene
def trace_publication(time, gateway):
    archives.with_paper(archive := archives.opened())
    version = archives.approved(archives.published(archive))
    reject = request(trace.reject_version, superuser(), version, reason="Wrong")
    publish = request(trace.publish_version, superuser(), version)
    return Scene(
        publish, "Archive ArchiveVersion ArchiveMaterial", f"Archive ArchiveVersion {STEPS} {EVENTS}", [reject]
    )
