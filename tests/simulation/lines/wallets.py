"""Top-ups, withdrawals and recoveries."""

from apps.accounts.models import Merchant
from apps.cloud.payables.models import Payable
from apps.cloud.settlement.models import LedgerRow
from apps.wallets import commands
from apps.wallets.models import SIGNED, FinancialPosting, MerchantWallet, Recovery, TopUp, Wallet, Withdrawal
from tests.factories import BuyerFactory, fund, superuser
from tests.simulation.lines.freezes import frozen
from tests.simulation.registry import Line, fen, follows, read, shown, yuan
from tests.wallets.money import BANK

line = Line("wallets")
OPENING_BALANCES = (3_000_000,) * 6 + (200_000, 5_000)
REVIEWED_ABOVE = 100_000


@line.set_up
def people(world):
    world.maker, world.checker = superuser(), superuser("second")
    world.buyers = [fund(BuyerFactory(), yuan(amount)) for amount in OPENING_BALANCES]
    for buyer, amount in zip(world.buyers, OPENING_BALANCES, strict=True):
        world.known[TopUp, buyer.top_ups.get().pk] = (buyer.pk, amount)


@line.action(1.5)
def top_up(world):
    buyer, amount = world.one_of(world.buyers), world.random.randint(1, 900_000)
    asked = {"user": buyer, "amount": yuan(amount), "reference": f"BANK-{world.random.randrange(200)}"}
    world.known[TopUp, world.send(commands.request_top_up, world.maker, **asked).pk] = (buyer.pk, amount)


@follows(TopUp, "approve")
def credited(world, pk):
    buyer, amount = world.known[TopUp, pk]
    world.books["wallet"][buyer] += amount
    world.books["bank"][TopUp, pk] += amount


def _withdrawn(world, withdrawal, kind, owner, amount):
    world.books[kind][owner] -= amount
    world.known[Withdrawal, withdrawal.pk] = (kind, owner, amount)
    if (kind, owner) != ("merchant", Merchant.platform().pk):  # Else it stays the platform's own money.
        world.books["withdrawing"][withdrawal.pk] = amount


@follows(Withdrawal, "succeed")
def paid_out(world, pk):
    world.books["bank"][Withdrawal, pk] = -world.books["withdrawing"].pop(pk, 0)


@line.action(1)
def withdraw(world):
    buyer = world.one_of(world.buyers)
    take_out(world, buyer, world.up_to(fen(Wallet.objects.get(user=buyer).balance) // 20))


def take_out(world, buyer, amount):
    withdrawal = world.send(commands.request_withdrawal, buyer, amount=yuan(amount), **BANK)
    _withdrawn(world, withdrawal, "wallet", buyer.pk, amount)


@line.action(1)
def merchant_withdraws(world):
    wallet = world.any_row(MerchantWallet, balance__gt=0)
    amount = world.up_to(fen(wallet.balance))
    withdrawal = world.send(commands.request_merchant_withdrawal, world.maker, wallet, amount=yuan(amount), **BANK)
    _withdrawn(world, withdrawal, "merchant", wallet.merchant_id, amount)


@follows(Withdrawal, "cancel", "reject", "bounce")
def came_back(world, pk):
    kind, owner, amount = world.known[Withdrawal, pk]
    world.books[kind][owner] += amount
    world.books["withdrawing"][pk] = world.books["bank"][Withdrawal, pk] = 0


@line.action(1)
def export_payouts(world):
    world.any_row(Withdrawal, status=Withdrawal.Status.PENDING_PAYOUT)
    world.send(commands.export_payouts, world.maker)


@follows(Recovery, "write_off")
def forgiven(world, pk):
    buyer, merchant, amount = read(Recovery, pk, "user", "merchant", "amount")
    world.books["wallet" if buyer else "merchant"][buyer or merchant] += fen(amount)
    batch, source = read(Recovery, pk, "posting__ledger_row__batch", "posting__source_type")
    if merchant != Merchant.platform().pk:
        world.books["gained"][batch or ("shop" if source == "order_refund" else "cloud")] -= fen(amount)


line.routine(3, commands.approve_top_up, "checker")
line.routine(0.3, commands.approve_top_up, "maker")
line.routine(0.5, commands.reject_top_up, "checker")
line.routine(3, commands.approve_withdrawal, "checker")
line.routine(0.5, commands.reject_withdrawal, "checker")
line.routine(0.5, commands.cancel_withdrawal, "owner", {"user__isnull": False})
line.routine(0.5, commands.cancel_merchant_withdrawal)
line.routine(2, commands.record_paid, reference="PAID-1")
line.routine(0.3, commands.record_bounced)
line.routine(1, commands.request_write_off)
line.routine(1, commands.approve_write_off, "checker")
line.routine(0.5, commands.reject_write_off, "checker")


@shown("wallet")
def buyers_money(world):
    """With the ledger rows that have a reason to wait. Any other must have arrived."""
    owing = set(Wallet.objects.filter(owed__gt=0).values_list("user", flat=True))
    yield from ((wallet.user_id, fen(wallet.balance)) for wallet in Wallet.objects.all())
    for row in LedgerRow.objects.filter(ledger_status__in=LedgerRow.UNPOSTED).select_related("batch", "holding"):
        reviewed = row.status == LedgerRow.Status.PENDING_REVIEW and (
            fen(row.amount) > REVIEWED_ABOVE or row.ledger_type == "recall_credit"
        )
        stopped = row.status == LedgerRow.Status.FROZEN or frozen("posting", row, row.batch, row.holding)
        if reviewed or stopped or row.user_id in owing:
            yield row.user_id, fen(row.signed_amount)


@shown("merchant")
def merchants_money(world):
    """With what is payable and not yet posted."""
    yield from ((wallet.merchant_id, fen(wallet.balance)) for wallet in MerchantWallet.objects.all())
    unposted = Payable.objects.filter(ledger_status__in=[*Payable.UNSTATED, Payable.Status.STATED])
    held = FinancialPosting.objects.filter(
        source_type__in=["supply_acquisition", FinancialPosting.Source.ORDER_REFUND], status="recovery_pending"
    )
    for merchant, amount in [
        *unposted.values_list("merchant", "settle_amount"),
        *held.values_list("target_id", SIGNED),
    ]:
        yield merchant, fen(amount)


@shown("locked")
def merchants_locked_money(world):
    return ((wallet.merchant_id, fen(wallet.locked)) for wallet in MerchantWallet.objects.all())
