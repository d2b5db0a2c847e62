"""The pages of earnings and debts, for finance and for a merchant."""

import io
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from apps.accounts.models import Merchant, Role, User
from apps.catalog.models import Product
from apps.payments.models import BEIJING
from apps.reports.earnings import rows as entry_rows
from apps.reports.periods import Period
from apps.wallets.commands import request_withdrawal
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.factories import BuyerFactory, FarmFactory, staff
from tests.farm import rights
from tests.helpers import Time, by, signed_in
from tests.orders import shop
from tests.reports.reading import assert_figures_open_their_rows, close_days, linked_figures, today
from tests.worlds import built_once

pytestmark = pytest.mark.django_db
BANK = {"account_type": "alipay", "account_name": "Buyer", "account_no": "13800138000"}


@built_once
def trading():
    """One merchant has supplied a batch and sells in the shop. Some days are stored, and today is not."""
    time = Time()
    batch = cycle.consigning_batch(time)
    books.charge(batch.payables.earliest("pk"), "1.50")
    Merchant.objects.filter(pk=batch.merchant_id).update(commission_rate=1000)
    sku = shop.goods(merchant=Merchant.objects.get(pk=batch.merchant_id))
    Product.objects.filter(skus=sku).update(name="=1+1 <b>")
    shop.refund(shop.received({sku: 3}), 1)
    time.advance(days=10)
    close_days()
    cycle.shipped(batch, 4)
    order = shop.received({sku: 5})
    request_withdrawal(by(order.user), amount=Decimal("7.00"), **BANK)
    rights.paid_right(rights.land_plan(price=Decimal("600.00"), service_rate=4000))
    return batch


def manager(merchant):
    user = BuyerFactory(kind=User.Kind.MERCHANT, merchant=merchant)
    user.groups.add(Role.objects.get(name="merchant"))
    return signed_in(user)


def sheets(response):
    return {sheet.title: list(sheet.values) for sheet in load_workbook(io.BytesIO(response.getvalue()))}


def test_every_figure_of_earnings_opens_rows_that_add_up_to_it_and_the_file_agrees():
    batch, client = trading(), signed_in(staff("finance"))
    period = {"from": today(-4), "to": today()}

    page = client.get("/admin/earnings/", {"from": today(-30), "to": today(), "by": "product"})
    assert [now.amount for _label, now, _before in page.context["sums"]] == [762, Decimal("158.50"), Decimal("603.50")]
    assert "=1+1 &lt;b&gt;" in page.text
    assert_figures_open_their_rows(client, page, 20)

    file = sheets(client.get("/admin/earnings/", {"from": today(-7), "to": today(), "xlsx": 1}))
    assert file["By item"][-1] == ("Result", 642, -38.5)
    assert (str(batch), 60, 20, 40, 100, 138.5, -38.5, 0) in file["By batch"]
    assert "=1+1 <b>" in [row[0] for row in file["By product"]]
    costs = client.get("/admin/earnings/rows/", {**period, "figure": "cost", "batch": batch.pk, "xlsx": 1})
    assert batch.batch_no in costs["Content-Disposition"]
    assert sorted(row[-1] for row in next(iter(sheets(costs).values()))[1:]) == [-32, 52]


def test_rows_run_on_from_today_into_the_stored_days_and_a_file_has_a_limit(monkeypatch):
    trading()
    monkeypatch.setattr(entry_rows, "PER_PAGE", 4)
    monkeypatch.setattr(entry_rows, "MOST_EXPORTED", 5)
    client, asked = signed_in(staff("finance")), {"figure": "result", "xlsx": 1}

    first = client.get("/admin/earnings/rows/", asked)
    pages = [
        client.get("/admin/earnings/rows/", {**asked, "page": n}) for n in first.context["page"].paginator.page_range
    ]

    assert len(pages) > 2
    assert sum(amount for page in pages for _cells, amount in page.context["rows"]) == Decimal("603.50")
    assert "at most 5 rows" in first.text
    assert "figure=result&amp;xlsx=1&amp;page=2" in first.text


def test_what_we_owe_has_a_total_and_its_cash_falls_due_week_by_week():
    batch, client = trading(), signed_in(staff("finance"))

    page = client.get("/admin/owed/")

    owed = {str(label): figure.amount for label, figure in (*page.context["in_money"], *page.context["in_goods"])}
    wallets = owed.pop("Buyers' wallets")
    assert owed == {
        "Withdrawals on their way": 7,
        "Holders: resold, not yet settled": 52,
        "Holders: buybacks if nothing more sells": 48,
        "Merchants: balances": Decimal("58.50") + 18,
        "Merchants: locked order money": 50,
        "Land rental: produce paid for, not yet delivered": 360,
    }
    assert page.context["total"] == wallets + sum(owed.values())
    due = {each["slot"].code: each["total"] for each in page.context["schedule"] if each["total"]}

    def week_of(day):
        return str(date.fromordinal(day.toordinal() - day.weekday()))

    assert due == {
        "now": 7,
        week_of(today(7)): 50,
        week_of(batch.maturity_grace_deadline_at.astimezone(BEIJING)): 100,
        "on_demand": wallets + Decimal("76.50"),
    }
    assert_figures_open_their_rows(client, page, 12)
    (file,) = sheets(client.get("/admin/owed/?xlsx")).values()
    assert sum(row[-1] for row in file[1:]) == page.context["total"]


def test_month_end_opens_its_rows_and_holds_withdrawals_that_are_on_their_way():
    trading()
    client = signed_in(staff("finance"))

    page = client.get("/admin/month-end/", {"start": today(-30), "end": today(1)})

    assert {each.code: each.closing for each in page.context["accounts"]}["withdrawals"] == 7
    assert_figures_open_their_rows(client, page, 8)


def test_a_merchant_sees_its_own_months_and_what_is_coming_and_nothing_else():
    batch = trading()
    client, rival = manager(batch.merchant), manager(shop.goods().product.merchant)

    page = client.get("/merchant/sales/")

    columns = zip(*([cell.amount for cell in cells] for _month, cells, _net in page.context["months"]), strict=True)
    assert list(map(sum, columns)) == [80, -10, -2, 60, Decimal("-1.50")]
    assert [each["total"] for each in page.context["schedule"]] == [50]
    assert_figures_open_their_rows(client, page, 6)
    everything = "".join(client.get(url).text for url in linked_figures(page))
    assert batch.batch_no not in everything
    assert 'href="/admin/' not in everything
    assert all(f'href="/merchant/payables/payable/{row.pk}/"' in everything for row in batch.payables.all())
    assert not [each for each in batch.purchases.all() if each.order.order_no in everything]
    assert not any(rival.get(url).context["rows"] for url, amount in linked_figures(page).items() if amount)
    assert "Nothing of yours has been sold yet" in rival.get("/merchant/sales/").text
    assert client.get("/merchant/coming/balances/").status_code == 404
    assert sum(row[1] for row in sheets(client.get("/merchant/sales/?xlsx"))["Sales by month"][1:]) == 126.5


def test_they_need_the_finance_role_over_the_whole_platform_and_a_real_question():
    for user in (staff("operator"), staff("finance", domains=["finance"], root=FarmFactory())):
        for url in ("earnings/", "earnings/rows/?figure=result", "owed/", "owed/wallets/"):
            assert signed_in(user).get(f"/admin/{url}").status_code == 403
        assert "/admin/earnings/" not in signed_in(user).get("/admin/").text
    client = signed_in(staff("finance"))
    for query, message in (("from=2040-05-02&to=2040-05-01", "must not be after"), ("from=0026-01-01", "real date")):
        assert message in client.get(f"/admin/earnings/?{query}&xlsx=1").text
    for query in ("figure=x", "figure=cost&batch=9", "figure=cost&product=accounts.user:1", "figure=cost&to=x"):
        assert client.get(f"/admin/earnings/rows/?{query}").status_code == 404
    assert client.get("/admin/owed/wallets/?due=x").status_code == 404
    assert client.get("/admin/earnings/?from=1900-01-01&to=2999-12-31").status_code == 200


@pytest.mark.parametrize(
    ("first", "last", "before"),
    [
        ("2040-03-01", "2040-03-31", ("2040-02-01", "2040-02-29")),
        ("2040-01-01", "2040-03-31", ("2039-10-01", "2039-12-31")),
        ("2040-03-01", "2040-03-10", ("2040-02-20", "2040-02-29")),
    ],
)
def test_the_period_before_has_as_many_months_or_else_as_many_days(first, last, before):
    found = Period.of_days(date.fromisoformat(first), date.fromisoformat(last)).before()
    assert (str(found.start), str(found.last)) == before
