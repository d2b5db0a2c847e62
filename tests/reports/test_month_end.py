import io
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from apps.cloud.payables.commands import approve_adjustment
from apps.cloud.payables.models import Adjustment
from apps.cloud.settlement.commands import approve_recall_credits
from apps.core import clock
from apps.incidents.commands import change_freezes
from apps.incidents.recall.commands import recall_supply
from apps.payments.models import BEIJING, DailyBill, Discrepancy
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.wallets.models import MerchantWallet, Wallet
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.factories import BuyerFactory, FarmFactory, fund, staff
from tests.helpers import fresh, run_jobs, signed_in
from tests.orders import shop
from tests.payments import tabs
from tests.payments.fixtures import gateway, pay_online  # noqa: F401
from tests.reports.reading import items, today

pytestmark = pytest.mark.django_db
URL = "/admin/month-end/"


def report(user, start, end):
    page = signed_in(user).get(URL, {"start": start, "end": end})
    return {
        str(account.title): (
            account.opening,
            {str(label): (entries, amount) for label, entries, amount, _rows in account.movements.values()},
            account.closing,
        )
        for account in page.context["accounts"]
    }


def test_a_month_runs_from_midnight_to_midnight_in_beijing_on_the_page_and_in_the_file():
    buyer, finance = BuyerFactory(), staff("finance")
    may, june, instant = (
        datetime(2040, 5, 1, tzinfo=BEIJING),
        datetime(2040, 6, 1, tzinfo=BEIJING),
        timedelta.resolution,
    )
    for moment, amount in ((may - instant, "0.10"), (may, "0.20"), (june - instant, "4.00"), (june, "80.00")):
        with clock.at(moment):
            fund(buyer, amount)
    shown = report(finance, "2040-05-01", "2040-06-01")
    assert shown["Buyers' wallets"] == (Decimal("0.10"), {"Top-up": (2, Decimal("4.20"))}, Decimal("4.30"))
    assert shown["Transfers made by hand"][2] == Decimal("4.30")

    with clock.at(june):
        file = signed_in(finance).get(URL, {"xlsx": "1"})
    rows = list(load_workbook(io.BytesIO(file.getvalue())).active.values)
    assert (rows[1][0].date(), rows[1][1].date()) == (date(2040, 5, 1), date(2040, 6, 1))
    assert [row[3:] for row in rows if row[2] == "Buyers' wallets"] == [
        ("Balance at the start", None, 0.1),
        ("Top-up", 2, 4.2),
        ("Balance at the end", None, 4.3),
    ]


def test_merchant_money_moves_from_locked_to_balance(time):
    order = shop.received({shop.goods(commission_rate=500): 3})
    time.advance(days=8)
    shown, wallet = report(staff("finance"), today(-2), today(1)), MerchantWallet.objects.get(merchant=order.merchant)
    assert shown["Merchant money: locked"] == (30, {"Order money released": (1, -30)}, wallet.locked)
    assert shown["Merchant money: balance"] == (0, {"Order money released": (1, Decimal("28.50"))}, wallet.balance)


def test_a_recall_shows_as_what_holders_get_back_and_what_their_supplier_bears(time):
    batch = cycle.consigning_batch(time, holdings=(10,), activity_unit_price=Decimal("10.00"), buyback_rate=8000)
    shop.received({shop.goods(merchant=batch.merchant, commission_rate=0): 5})
    time.advance(days=10)
    time.skip(days=1)
    start = today()
    recall = recall_supply(cycle.root(), batch.supply, reason="Mould", message="Do not eat it.")
    run_jobs()
    cycle.bought_back(fresh(batch))
    approve_recall_credits(books.second(), fresh(batch))
    run_jobs()
    approve_adjustment(books.second(), Adjustment.objects.get())
    run_jobs()
    client, until_today = signed_in(staff("finance")), {"start": start, "end": today(9)}
    assert "posted to suppliers, as of today: 100.00." in client.get(URL, until_today).text
    assert "posted to suppliers" not in client.get(URL).text
    assert items(start) == {
        "buybacks": "80.00",
        "buyback_set_aside": "-80.00",
        "recall_credits": "20.00",
        "recall_charges": "-100.00",
    }
    change_freezes(cycle.root(), recall.incident, freeze_flags=[], reason="Settled")
    time.advance(days=2)
    assert "posted to suppliers" not in client.get(URL, until_today).text

    shown = report(staff("finance"), start, today(1))
    opening, movements, closing = shown["Buyers' wallets"]
    assert movements == {"Buyback payment": (1, 80), "Consignment supplement": (1, 20)}
    assert closing == opening + 100 == sum(wallet.balance for wallet in Wallet.objects.all())
    assert shown["Merchant money: balance"] == (60 + 50, {"Supply statement": (1, -100)}, 10)
    assert MerchantWallet.objects.get(merchant=batch.merchant).balance == 10


def test_a_channel_is_net_of_refunds_and_fees_and_says_when_fees_are_missing(time, gateway, monkeypatch):  # noqa: F811
    monkeypatch.setitem(PAYMENT_PURPOSES.entries, "tab", tabs.TabPurpose())
    now = clock.now().astimezone(BEIJING)
    time.skip(seconds=(now.replace(hour=12) - now).total_seconds())
    payments = [pay_online(gateway, tabs.start("alipay_qr", tabs.owing(amount))) for amount in ("19.90", "100.00")]
    tabs.refund(payments[0], "5.05")
    run_jobs()
    finance, period = staff("finance"), {"start": today(), "end": today(1)}
    assert "whose fees are missing: 1" in signed_in(finance).get(URL, period).text

    time.advance(days=1)
    assert DailyBill.objects.earliest("day").status == "matched"
    shown = report(finance, **period)
    opening, movements, closing = shown["Alipay"]
    assert list(movements.values()) == [(2, Decimal("119.90")), (1, Decimal("-5.05")), (1, Decimal("-0.06"))]
    assert (opening, closing, shown["WeChat Pay"]) == (0, Decimal("114.79"), (0, {}, 0))
    assert report(finance, today(), today(1))["Alipay"] == (closing, {}, closing)


def test_a_month_is_not_warned_of_a_later_months_difference():
    bill = DailyBill.objects.create(provider="alipay", account="1", day=date(2040, 12, 1))
    Discrepancy.objects.create(provider="alipay", number="X", kind="not_ours", daily_bill=bill)
    client = signed_in(staff("finance"))

    assert "to be looked into: 1" not in client.get(URL, {"start": "2040-11-01", "end": "2040-12-01"}).text
    assert "to be looked into: 1" in client.get(URL, {"start": "2040-12-01", "end": "2041-01-01"}).text


def test_it_needs_a_finance_role_its_scope_and_a_real_period():
    assert signed_in(staff("operator")).get(URL).status_code == 403
    assert report(staff("finance", domains=["finance"], root=FarmFactory()), today(), today(1)) == {}
    client = signed_in(staff("finance"))
    for start, end, message in (
        ("2040-05-01", "2040-05-01", "must end after its first day"),
        ("2040-02-30", "2040-05-01", "Enter a valid date"),
        ("0001-01-01", "2040-05-01", "2000-01-01"),
    ):
        assert message in client.get(URL, {"start": start, "end": end, "xlsx": "1"}).text
