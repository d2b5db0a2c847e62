from decimal import Decimal
from typing import Any

from django.db import migrations


def replay_bills(apps: Any, schema_editor: Any) -> None:
    """Works out how much of each balance is unspent online top-ups, as if that had always been kept."""
    bills, wallets = (apps.get_model("wallets", name).objects for name in ("Bill", "Wallet"))
    refunds = apps.get_model("payments", "Refund").objects
    for wallet in wallets.filter(pk__in=bills.filter(bill_type="online_top_up").values("wallet")).iterator():
        payment_of = dict(refunds.filter(bill__wallet=wallet).values_list("bill", "payment__bill"))
        online, own = Decimal(0), list(bills.filter(wallet=wallet).order_by("pk"))
        # By a payment's bill, the online money that it took and that no refund has brought back.
        spent: dict[int, Decimal] = {}
        for bill in own:
            if bill.bill_type == "online_top_up":
                bill.online_change = bill.amount
            elif bill.pk in payment_of:
                bill.online_change = min(bill.amount, spent[payment_of[bill.pk]])
                spent[payment_of[bill.pk]] -= bill.online_change
            elif bill.bill_type == "withdrawal" or bill.bill_type.startswith("cloud_"):
                bill.online_change = min(0, bill.balance_after - online)
            elif bill.amount < 0:
                spent[bill.pk] = min(online, -bill.amount)
                bill.online_change = -spent[bill.pk]
            online += bill.online_change
        bills.bulk_update(own, ["online_change"], batch_size=500)
        wallets.filter(pk=wallet.pk).update(online_balance=online)


class Migration(migrations.Migration):
    dependencies = [("payments", "0001_initial"), ("wallets", "0002_nobody_alone")]
    operations = [migrations.RunPython(replay_bills, migrations.RunPython.noop)]
