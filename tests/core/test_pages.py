"""Large tables are read a page at a time. Here the pages are tiny."""

from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from apps.catalog.models import Sku, StockFlow
from apps.core.invariants import ONE, registry, scan, scanning, verify, walk
from apps.core.records import bulk
from apps.orders.models import Order
from apps.reports.earnings import reading
from apps.wallets.models import Bill
from tests.factories import SkuFactory, funded_buyer
from tests.helpers import assert_balanced, assert_consistent, corrupt, named_by
from tests.orders import shop
from tests.worlds import built_once

pytestmark = pytest.mark.django_db
STOCKS = [5, 3, 5, 1, 5, 4, 2]


@pytest.fixture
def pages_of_two(monkeypatch):
    monkeypatch.setattr(scanning, "SLIM_PAGE", 2)
    monkeypatch.setattr(scanning, "WHOLE_PAGE", 2)
    monkeypatch.setattr(reading, "ROWS_AT_A_TIME", 2)


@pytest.fixture
@built_once
def skus():
    return [SkuFactory(stocked=stock) for stock in STOCKS]


@pytest.mark.parametrize(("size", "lengths", "statements"), [(3, [3, 3, 1], 3), (7, [7], 2), (8, [7], 1)])
def test_a_page_takes_one_statement(skus, django_assert_num_queries, size, lengths, statements):
    with django_assert_num_queries(statements):
        pages = list(bulk.pages(Sku.objects.order_by("-stock"), size))
    assert [len(page) for page in pages] == lengths
    assert [sku for page in pages for sku in page] == skus


def test_pages_can_be_of_values(skus):
    for rows in (
        Sku.objects.values("stock", "pk"),
        Sku.objects.values_list("pk", "stock"),
        Sku.objects.values_list("pk", flat=True),
    ):
        assert [row for page in bulk.pages(rows, 2) for row in page] == list(rows.order_by("pk"))


def test_each_gives_the_rows_that_match(skus):
    assert list(bulk.each(Sku.objects.filter(stock=5))) == skus[0:5:2]
    assert list(bulk.each(Sku.objects.filter(stock=9))) == []


@pytest.mark.parametrize("columns", ["", "stock", "stock product__name"])
@pytest.mark.parametrize("order", ["pk", "stock"])
@pytest.mark.parametrize("where", [{}, {"stock__in": [2, 3, 5]}, {"stock__in": [2, 3, 5], "product__version__gt": 0}])
def test_a_walk_meets_each_row_once(skus, pages_of_two, columns, order, where):
    rows = Sku.objects.filter(**where)
    met = [(row.pk, row.stock) for row in walk(rows, columns, order=order)]
    assert met == list(rows.order_by(order, "pk").values_list("pk", "stock"))


@pytest.mark.parametrize("where", [{}, {"stock__gt": 3}])
def test_a_page_has_only_its_own_totals(skus, pages_of_two, where):
    flows, met = StockFlow.objects.all(), 0
    for page in scan(Sku.objects.filter(**where), "stock"):
        stocks = {sku.pk: sku.stock for sku in page}
        assert page.sums(flows, ("change_qty", ONE), "sku") == [stocks, dict.fromkeys(stocks, 1)]
        assert {pk: flow.change_qty for pk, (flow,) in page.grouped(flows, "sku_id", "change_qty").items()} == stocks
        met += len(stocks)
    assert met == Sku.objects.filter(**where).count()


@pytest.mark.parametrize(("kept", "listed"), [(100, 7), (3, 3), (0, 2)])
def test_findings_past_the_limit_are_counted(skus, monkeypatch, kept, listed):
    monkeypatch.setattr(registry, "INVARIANTS", {"stock": registry.INVARIANTS["sku_stock_equals_its_flows"]})
    monkeypatch.setattr(registry, "KEPT_IN_ALL", kept)
    monkeypatch.setattr(registry, "KEPT_OF_EACH", 2)
    Sku.objects.update(stock=9)
    found = verify()["stock"]
    assert found[0] == f"catalog_sku #{skus[0].pk} ({skus[0]}): stock is 9, expected 5"
    assert (len(found), registry.count_of(found)) == (listed, 7)


def test_the_command_counts_findings_that_were_not_kept(skus, monkeypatch):
    monkeypatch.setattr(registry, "INVARIANTS", {"many": lambda: ((skus[0], "is wrong") for _ in range(60))})
    monkeypatch.setattr(registry, "KEPT_IN_ALL", 0)
    with pytest.raises(CommandError, match="1 of 1 checks failed"):
        call_command("verify", stdout=(out := StringIO()))
    assert out.getvalue().count("is wrong") == 50
    assert "and 10 more" in out.getvalue()


def test_the_books_are_checked_across_pages(pages_of_two):
    buyer, sku = funded_buyer(), shop.goods("0.10")
    *_earlier, last = (shop.paid({sku: units}, buyer) for units in (1, 2, 3, 4, 5))
    assert_consistent()
    assert_balanced()

    corrupt(last, freight_amount=Decimal("0.01"))
    corrupt(bill := Bill.objects.latest("pk"), balance_after=Decimal("1.00"))
    assert named_by("order_amounts_add_up") == [Order.objects.latest("pk")]
    assert named_by("balances_equal_their_bills") == [bill]
