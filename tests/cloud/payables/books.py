from datetime import timedelta
from decimal import Decimal

from apps.cloud.payables import commands
from apps.cloud.payables.models import Payable
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core import clock
from apps.orders import commands as orders
from apps.wallets.models import MerchantWallet
from tests.cloud import cycle, offers
from tests.cloud.cycle import root
from tests.cloud.pickup.desk import hand_over
from tests.factories import superuser
from tests.helpers import by, fresh, run_jobs
from tests.worlds import built_once

REQUESTS = {LedgerRow: commands.adjust_ledger_row, Payable: commands.adjust_payable, Buyback: commands.adjust_buyback}


def second():
    return by(superuser("second"))


def waiting_payable(time, quantity=5, **options):
    """At a supply price of 6.00, due in seven days."""
    return cycle.consigning_batch(time, [quantity], **options).payables.get()


@built_once
def settled_payable(time, quantity=5):
    payable = waiting_payable(time, quantity)
    time.advance(days=9)
    return fresh(payable)


@built_once
def collected_payable():
    """Five units that were picked up, and so can still be refunded."""
    pickup = offers.awaiting_pickup()
    hand_over(pickup, 5)
    run_jobs()
    return pickup.batch.payables.get()


def ask_refund(payable, quantity):
    purchase = payable.cloud_order_item
    lines = [{"line_id": purchase.order_product_id, "quantity": quantity}]
    return orders.open_after_sale(root(), purchase.order, kind="money_only", reason="Bruised", lines=lines)


def refund(payable, quantity):
    orders.approve_refund(second(), ask_refund(payable, quantity))
    run_jobs()


def charge(payable, amount, kind="quality"):
    return commands.charge_merchant(root(), payable, kind=kind, amount=Decimal(amount), reason="Damp")


def ask(row, action):
    return REQUESTS[type(row)](root(), row, action=action, reason="Checked", evidence="Bank line 7")


def adjust(row, action):
    adjustment = commands.approve_adjustment(second(), ask(row, action))
    run_jobs()
    return fresh(adjustment)


def earned(payable):
    return sum(MerchantWallet.objects.filter(merchant=payable.merchant_id).values_list("balance", flat=True))


def skip_to(time, moment):
    time.skip(seconds=(moment - clock.now()).total_seconds())


def next_midnight():
    return clock.day_start(clock.now()) + timedelta(days=1)
