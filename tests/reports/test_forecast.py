"""A flash unit costs 10.00 and its supplier 6.00, and resells at 15.00. Holders get 60% of the profit, or 8.00 back."""

from decimal import Decimal

import pytest

from apps.cloud.activities.rules import Terms
from apps.cloud.resale.commands import mark_down
from apps.cloud.settlement.commands import record_cost
from apps.reports.forecast.rules import likely_sales
from apps.reports.forecast.views import with_its_sku
from apps.reports.models import Forecast
from tests.cloud import cycle
from tests.factories import FarmFactory, staff
from tests.helpers import Time, awaiting, by, confirm, fresh, record_url, refused, signed_in, submit
from tests.reports.reading import close_days
from tests.worlds import built_once

pytestmark = pytest.mark.django_db


@built_once
def slow_batch():
    """In 10 of its 30 days, 6 of its 100 units have sold. The result so far is -400 + 6 × (15 - 13 + 8) = -340."""
    batch = cycle.consigning_batch(Time(), [100])
    for units in (1, 2, 3):
        cycle.shipped(batch, units)
    Time().skip(days=10, minutes=-10)
    return fresh(batch)


def outlook(batch):
    return with_its_sku(fresh(batch))[0]


def test_a_slow_batch_is_forecast_at_its_pace_and_enters_the_queue():
    batch = slow_batch()

    found = outlook(batch)

    assert (round(found.pace, 2), found.left_qty) == (Decimal("0.60"), 94 - 12)
    assert (found.result_unsold, found.result_at_pace, found.result_sold_out) == (-340, -220, 600)
    # Below the flash price holders get only their 1,000.00, so 1,000 - 600 + 90 + 94 × price must reach that.
    assert found.position.break_even_price() == Decimal("5.43")
    close_days()
    client = signed_in(staff("operator"))
    assert "Batches heading for a loss" in client.get("/admin/").text
    assert batch.batch_no in client.get("/admin/reports/forecast/?is_losing=1").text
    assert client.get(record_url(Forecast.objects.get())).context["outlook"].left_qty == 82
    page = client.get(record_url(batch)).text
    assert all(text in page for text in ("-340.00", "-220.00", "0.6 box a day", "5.43"))
    assert "/admin/earnings/rows/" not in page
    assert "-340.00" not in signed_in(staff("warehouse")).get(record_url(batch)).text


def test_too_few_sales_give_no_pace_and_after_a_week_count_as_bad_news(time):
    batch = cycle.consigning_batch(time)
    cycle.shipped(batch, 1)
    time.skip(days=6)
    assert (outlook(batch).result_at_pace, outlook(batch).is_losing) == (None, False)
    assert "Too few sales to tell" in signed_in(staff("operator")).get(f"/admin/forecast/{batch.pk}/").text

    time.skip(days=1)
    close_days()
    assert Forecast.objects.get().is_losing

    time.advance(days=40)
    cycle.bought_back(fresh(batch))
    close_days()
    assert not Forecast.objects.exists()


def test_undecided_units_count_as_consigned_and_some_losses_no_price_makes_up():
    batch = cycle.batch_on_sale(10, user_profit_rate=10_000)
    cycle.paid(batch, 10)
    record_cost(cycle.root(), fresh(batch), cost_type="other", amount=Decimal("40.01"), remark="Ice")

    found = outlook(batch)

    assert (found.result_unsold, found.result_sold_out) == (Decimal("-80.01"), Decimal("-0.01"))
    assert found.position.break_even_price() is None


def test_batches_of_one_sku_sell_one_after_the_other():
    assert likely_sales(Decimal(2), [(Decimal(3), 10), (Decimal(10), 5), (Decimal(10), 50), (Decimal(4), 9)]) == [
        6,
        5,
        9,
        0,
    ]


def test_a_markdown_is_previewed_with_its_effect_on_holders_and_changes_nothing_until_it_is_made():
    batch, operator = slow_batch(), staff("operator")
    client, url = signed_in(operator), f"/admin/forecast/{batch.pk}/"
    close_days()

    page = client.get(url, {"price": "12"})

    ((_outlook, lines),) = page.context["comparisons"]
    assert dict(lines)["The platform's result, if all that is left sells"] == [600, Decimal("487.20")]
    assert dict(lines)["Holders get in all, if all that is left sells"] == [1300, Decimal("1130.80")]
    assert dict(lines)["Holders get in all, if nothing more sells"] == [830, 830]
    assert "profit is up to ¥169.20 lower" in client.get(page.context["propose_url"]).text
    for price in ("0", "-5", "NaN", "1e30", "15", "16"):
        assert not client.get(url, {"price": price}).context["propose_url"]
    assert not signed_in(staff("finance")).get(url, {"price": "12"}).context["propose_url"]
    assert fresh(batch.resale_sku).price == 15

    assert submit(client, mark_down, batch, price="12", reason="Slow").status_code == 302
    close_days()
    assert (fresh(batch.resale_sku).price, Forecast.objects.get().result_at_pace) == (12, Decimal("-234.40"))


def test_a_markdown_goes_down_and_below_the_flash_price_needs_a_second_person():
    batch, operator = slow_batch(), staff("operator")
    with refused("INVALID_INPUT"):
        mark_down(by(operator), batch, price=Decimal("15.00"), reason="Slow")
    with refused("PERMISSION_DENIED"):
        narrow = staff("operator", domains=["cloud"], root=batch.supply.warehouse)
        mark_down(by(narrow), batch, price=Decimal("12.00"), reason="Slow")
    assert signed_in(staff("operator", root=FarmFactory())).get(f"/admin/forecast/{batch.pk}/").status_code == 404

    request = awaiting(mark_down, by(operator), batch, price=Decimal("9.99"), reason="Slow")
    assert fresh(batch.resale_sku).price == 15
    assert "the platform pays 8.00 instead" in signed_in(staff("reviewer")).get(record_url(request)).text
    assert "awaits a second person" in signed_in(operator).get(f"/admin/forecast/{batch.pk}/").text
    confirm(request, staff("reviewer"))
    assert fresh(batch.resale_sku).price == Decimal("9.99")


def test_the_publish_page_shows_the_platforms_worst_and_best_result():
    activity = cycle.draft_activity(100)

    client, url = signed_in(staff("operator")), f"{record_url(activity)}do/CW_ACTIVITY_PUBLISH/"

    assert "is -¥400.00 at worst and ¥600.00 at best" in client.get(url).text
    typed = client.post(f"{url}?figures", {f"price_{activity.skus.get().pk}": "20"})
    assert "is -¥400.00 at worst and ¥800.00 at best" in typed.json()["figures"]
    # Resold far below the flash price, it loses more than a buyback would cost.
    assert Terms(Decimal(10), "final_all", 6000, 5000).outcomes(1, Decimal(6), Decimal(2)) == (-4, 4)
