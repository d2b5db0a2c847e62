from decimal import Decimal

import pytest

from apps.cloud.activities import overview
from tests.cloud import cycle
from tests.factories import staff, superuser
from tests.helpers import record_url, signed_in, statements

pytestmark = pytest.mark.django_db


def page_of(batch, user=None, query=""):
    return signed_in(user or superuser()).get(record_url(batch) + query)


def amounts(*texts):
    return [Decimal(text) for text in texts]


def test_a_closed_batch_shows_its_units_its_milestones_and_every_payment(time, monkeypatch):
    batch = cycle.batch_in_buyback(time, holdings=(2, 8), sold=5)
    assert page_of(batch).context["buybacks"]["waiting"] == Decimal("40.00")
    page = page_of(cycle.bought_back(batch)).context
    assert page["buybacks"] is None
    assert [(pool.pool_code, pool.qty) for pool in page["pools"]] == [("resale_sold", 5), ("platform_buyback_stock", 5)]
    assert [bool(at) for _level, at in page["progress"]["milestones"]] == [True, True, False, False]
    # Five were bought at 10.00 and resold at 15.00, with 60% of the gain; five were bought back at 80%.
    larger, smaller = amounts("40", "12", "32", "0", "84", "0"), amounts("10", "3", "8", "0", "21", "0")
    assert [row[1] for row in page["holders"]["rows"]] == [larger, smaller]
    assert page["merchant"]["paid"] + page["merchant"]["waiting"] == Decimal("60.00")

    monkeypatch.setattr(overview, "HOLDERS_PER_PAGE", 1)
    holders = page_of(batch, query="?page=2").context["holders"]
    assert [row[1] for row in holders["rows"]] == [smaller]
    assert list(holders["totals"].values()) == amounts("50", "15", "40", "0", "105", "0")


def test_money_is_shown_only_within_the_finance_scope(time):
    batch = cycle.resell(time, cycle.consigning_batch(time), 5)
    assert page_of(batch, staff("finance")).context["holders"]["totals"]["paid"] == Decimal("65.00")
    for user in (staff("operator"), staff("finance", domains=["cloud"])):
        page = page_of(batch, user)
        assert "Resale against the milestones" in page.text
        assert "Who was paid what" not in page.text


def test_a_batch_on_flash_sale_has_no_chart_yet():
    assert page_of(cycle.batch_on_sale()).context["progress"] is None


def test_more_holders_take_no_more_queries(time):
    client, counts = signed_in(superuser()), []
    for holders in (9, 12):
        batch = cycle.resell(time, cycle.consigning_batch(time, holdings=[2] * holders), holders)
        client.get(record_url(batch))
        with statements() as seen:
            client.get(record_url(batch))
        counts.append(len([sql for sql in seen if "democlock" not in sql]))
    assert counts[0] == counts[1]
