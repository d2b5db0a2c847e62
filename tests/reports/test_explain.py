from decimal import Decimal

import pytest

from apps.cloud.settlement.models import LedgerRow
from apps.wallets.models import Bill, MerchantBill, TopUp
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.factories import FarmFactory, staff
from tests.helpers import record_url, signed_in
from tests.orders import shop

pytestmark = pytest.mark.django_db


def explain(client, row):
    kind = {Bill: "bill", MerchantBill: "merchant-bill", LedgerRow: "ledger-row"}[type(row)]
    return client.get(f"/admin/explain/{kind}/{row.pk}/")


def lines(page):
    return [(line.inputs, str(line.result)) for line in page.context["lines"]]


def sales(page):
    return [(sale.allocation.secondary_order, sale.units, sale.amount) for sale in page.context["resales"][1]]


def test_a_payout_leads_to_the_orders_as_they_stood_then(time):
    batch = cycle.consigning_batch(time, [4, 6])
    first = cycle.received(batch, 3, Decimal("15.00"))
    time.advance(days=1)
    row = LedgerRow.objects.filter(ledger_type="profit").earliest("pk")
    time.skip(hours=1)
    shop.take_back(first, 1, late=True)
    second = cycle.received(batch, 4)
    time.advance(days=1)
    finance = signed_in(staff("finance"))

    page = explain(finance, row.balance_bill)
    assert lines(page) == [
        ("45.00 − 3 × 10.00", "15.00"),
        ("15.00 × 60%", "9.00"),
        ("9.00 × 4 ÷ 10", "3.60"),
        ("3.60 − 0.00 − 0.00", "3.60"),
    ]
    assert sales(page) == [(first, 3, 45)]
    for link in (row.balance_bill, row.posting, row, page.context["step"], first):
        assert record_url(link) in page.text

    page = explain(finance, row.holding.ledger_rows.filter(ledger_type="principal").latest("pk"))
    assert lines(page) == [("6 × 10.00", "60.00"), ("60.00 × 4 ÷ 10", "24.00"), ("24.00 − 12.00 − 0.00", "12.00")]
    assert sales(page) == [(first, 2, 30), (second, 4, 60)]

    page = explain(signed_in(staff("support")), row.balance_bill)
    assert "Left out, as outside your roles or scope: posting · progress step" in page.text
    assert first.order_no not in page.text
    assert explain(signed_in(staff("operator")), row.balance_bill).status_code == 403
    assert explain(signed_in(staff("finance", domains=["finance"], root=FarmFactory())), row).status_code == 404


def test_a_buyback_a_reversal_and_a_statement_show_their_arithmetic(time):
    batch = cycle.bought_back(cycle.batch_in_buyback(time, [4, 6], sold=3))
    finance = signed_in(staff("finance"))
    row = batch.ledger_rows.filter(ledger_type="buyback").earliest("pk")
    assert lines(explain(finance, row.balance_bill))[:2] == [
        ("(10 − 3) × 10.00 × 80%", "56.00"),
        ("56.00 × 4 ÷ 10", "22.40"),
    ]

    adjustment = books.adjust(row, "payment_revoked")
    page = explain(finance, row.corrections.get().balance_bill)
    assert (lines(page)[-1], record_url(adjustment) in page.text) == (("", "-22.40"), True)
    assert f"/admin/explain/ledger-row/{row.pk}/" in page.text

    bill = MerchantBill.objects.get(bill_type="cloud_statement")
    page = explain(finance, bill)
    assert (lines(page), record_url(bill.statement.items.first()) in page.text) == ([("60.00 − 0.00", "60.00")], True)


def test_other_bills_lead_to_their_sources(time):
    order = shop.received({shop.goods(commission_rate=500): 3})
    request = shop.refund(order, 1)
    time.advance(days=8)
    finance = signed_in(staff("finance"))
    for model, kind, source in (
        (Bill, "top_up", TopUp.objects.get()),
        (Bill, "order_payment", order),
        (Bill, "order_refund", request),
        (MerchantBill, "order_locked", order),
        (MerchantBill, "order_released", order),
    ):
        bill = model.objects.get(bill_type=kind)
        page = explain(finance, bill)
        assert record_url(source) in page.text, kind
        assert page.wsgi_request.path in finance.get(record_url(bill)).text
    assert lines(page) == [("20.00 − 1.00", "19.00")]
