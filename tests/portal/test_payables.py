from datetime import datetime

import pytest
from django.utils import timezone

from apps.cloud.payables.commands import dispute_payable
from apps.cloud.payables.models import Payable, Statement, StatementItem
from tests.cloud import cycle
from tests.helpers import fresh, signed_in
from tests.portal.merchants import colleague, exported, list_url, page_url, run, sheet

pytestmark = pytest.mark.django_db


def test_a_bookkeeper_disputes_a_payable_and_sees_nothing_of_its_purchase(time):
    batch = cycle.consigning_batch(time, holdings=(3,))
    payable, portal = Payable.objects.get(), signed_in(colleague(batch.merchant, "merchant_finance"))
    run(portal, dispute_payable, payable, reason="We supplied four")
    page, purchase = portal.get(page_url(payable)).text, payable.cloud_order_item
    assert (fresh(payable).dispute_status, "We supplied four" in page) == ("disputed", True)
    assert [text for text in (batch.batch_no, str(purchase), purchase.user.username, "10.00") if text in page] == []


def test_monthly_totals_follow_beijing_days_and_each_month_gives_its_own_lines(time):
    batch = cycle.consigning_batch(time, holdings=(3, 4))
    for days in (8, 2):
        time.advance(days=days)
    stated, portal = Statement.objects.get(), signed_in(colleague(batch.merchant))
    for day, status in (("2020-01-31", "settled"), ("2020-02-01", "settled"), ("2020-02-29", "posting_failed")):
        start = timezone.make_aware(datetime.fromisoformat(day))
        amounts = {"ledger_count": 1, "gross_amount": 12, "deduction_amount": 2, "settle_amount": 10}
        Statement.objects.create(
            merchant=batch.merchant, period_start=start, period_end=start, status=status, **amounts
        )
    url = list_url(Statement) + "monthly/"
    assert sheet(portal.get(url + "?xlsx"))[1:] == [
        (f"{stated.day:%Y-%m}", 1, 2, 42, 0, 42, 42),
        ("2020-02", 2, 2, 24, 4, 20, 10),
        ("2020-01", 1, 1, 12, 2, 10, 10),
    ]
    links = [month[-1] for month in portal.get(url).context["months"]]
    assert [portal.get(link["statements"]).context["cl"].result_count for link in links] == [1, 2, 1]
    files = [exported(portal, StatementItem, link["lines"].partition("?")[2]) for link in links]
    assert [sorted(line[-1] for line in sheet(file)[1:]) for file in files] == [[18, 24], [], []]
    own_lines = f"{list_url(StatementItem)}?statement={stated.pk}"
    assert own_lines in portal.get(page_url(stated)).text
    assert [portal.get(url).context["cl"].result_count for url in (own_lines, links[0]["lines"])] == [2, 2]
