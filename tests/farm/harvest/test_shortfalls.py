from decimal import Decimal

import pytest

from apps.catalog.commands import adjust_stock
from apps.core.commands import transact
from apps.core.models import OutboxEvent
from apps.farm.harvest import commands
from apps.farm.harvest.allocating import make_up
from apps.farm.harvest.models import Shortfall
from apps.farm.production import commands as production
from apps.fulfillment.commands import return_package
from apps.notifications.models import NotificationLog
from apps.orders.commands import approve_refund
from tests.factories import staff
from tests.farm import rights
from tests.farm.either_kind import delay_output, end_early
from tests.farm.harvest import season
from tests.farm.harvest.season import allocate, entitlement, garden, passed, refunded, root
from tests.helpers import (
    agreed,
    assert_consistent,
    by,
    fresh,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db


def open_now():
    run_jobs()
    return [(row.right, row.kind, row.quantity) for row in Shortfall.objects.filter(status="unresolved").order_by("pk")]


def events(name):
    return OutboxEvent.objects.filter(event_type=name).count()


def test_a_shortfall_is_final_once_the_batch_has_ended_and_its_output_is_used_up(time):
    source, (first, second) = garden("10", "30", minimum_qty=Decimal(8))
    batch = passed(source, "20")
    passed(source, "5", output_type="by_product")
    production.complete_batch(root(), source)
    assert open_now() == []
    allocate(batch)
    assert open_now() == [(first, "shortfall", 5), (second, "shortfall", 15)]
    assert list(Shortfall.objects.order_by("pk").values_list("below_minimum", "production_batch")) == [
        (True, source.pk),
        (False, source.pk),
    ]
    time.advance(days=200)
    assert (events("harvest.shortfall"), events("harvest.delay")) == (2, 0)
    assert NotificationLog.objects.filter(receiver=first.user, template_code="harvest.shortfall").count() == 1


def test_it_is_settled_by_a_make_up_and_a_refund():
    source, (tenant,) = garden("10")
    production.complete_batch(root(), source)
    run_jobs()
    shortfall, other = Shortfall.objects.get(), passed(garden().source, "13", unit_code="jin")
    for code, inputs in (
        ("INSUFFICIENT_OUTPUT", {}),
        ("ENTITLEMENT_EXCEEDED", {"quantity": Decimal(11)}),
        ("UNIT_MISMATCH", {"batch": passed(season.flock().source, "50")}),
    ):
        with refused(code):
            commands.make_up_shortfall(root(), shortfall, **{"batch": other, "reason": "Agreed", **inputs})
    given = commands.make_up_shortfall(root(), shortfall, batch=other, quantity=Decimal(6), reason="Agreed")
    assert (given.allocated_qty, len(open_now())) == (12, 1)
    refunded(tenant, "4")
    assert (open_now(), entitlement(tenant), events("harvest.settled")) == ([], ("0", "6", "0", "4"), 1)
    assert_consistent()


def test_a_make_up_under_one_key_happens_once():
    (tenant,), other = garden("10").rights, passed(garden().source, "10")
    given = {transact(root(), lambda ctx: make_up(ctx, tenant, other, Decimal(3), key="step:1")) for _try in range(2)}
    assert (len(given), entitlement(tenant)) == (1, ("7", "3", "0", "0"))


def test_sowing_again_lifts_a_shortfall():
    source, (tenant,) = garden("10")
    production.complete_batch(root(), source)
    assert open_now() == [(tenant, "shortfall", 10)]
    season.started(production.plan_planting, plot=source.place, crop=rights.crop())
    assert open_now() == []


def test_a_delay_is_reported_once_when_the_tolerance_ends(time):
    source, (tenant,) = garden("10", delay_tolerance_days=5)
    time.skip(days=64, hours=23)
    assert open_now() == []
    time.skip(hours=1)
    assert open_now() == [(tenant, "delay", 10)]
    time.advance(days=1)
    assert events("harvest.delay") == 1
    delay_output(root(), tenant, days=10, reason="Agreed with the buyer")
    assert open_now() == []
    season.sent(allocate(passed(source, "4"))[0])
    time.skip(days=38)
    assert open_now() == []
    time.skip(days=1)
    assert open_now() == [(tenant, "delay", 6)]


def test_a_parcel_lost_after_the_service_ended_early_is_not_forgotten():
    allocation = season.allocated("10")
    tenant, parcel = allocation.right, season.sent(allocation)
    end_early(by(tenant.user), tenant, reason="Moving")
    approve_refund(root(), tenant.refunds.get().after_sale)
    agreed(return_package, root(), parcel, reason="Lost")
    assert (open_now(), fresh(tenant).status) == ([(tenant, "shortfall", 10)], "closed_early")
    refunded(tenant, "10")
    assert open_now() == []
    assert_consistent()


def test_staff_search_for_the_output_to_make_up_from():
    source, (tenant,) = garden("10")
    production.complete_batch(root(), source)
    run_jobs()
    other, shortfall = passed(garden().source, "30", unit_code="jin"), Shortfall.objects.get()
    passed(other.production_batch, "30", output_type="by_product")
    client, command = signed_in(staff("operator")), commands.make_up_shortfall
    found = client.get(f"{record_url(shortfall)}do/{command.code}/?choices=batch").json()["results"]
    assert found == [{"id": other.pk, "text": f"Tomato · 15 kg · {other.output_no}"}]
    assert submit(client, command, shortfall, batch=other.pk, quantity="10", reason="Agreed").status_code == 302
    assert entitlement(tenant) == ("0", "10", "0", "0")


def test_a_make_up_leaves_a_batchs_own_buyers_what_they_are_owed():
    (stranger,), batch = garden("10").rights, passed(garden("8").source, "12")
    with refused("NOT_SURPLUS"):
        transact(root(), lambda ctx: make_up(ctx, stranger, batch, Decimal("4.001")))
    transact(root(), lambda ctx: make_up(ctx, stranger, batch, Decimal(4)))
    assert season.shares(allocate(batch)) == ["8"]


def test_only_unsold_surplus_is_taken_off_sale():
    batch = passed(garden("1").source, "11")
    surplus = season.on_sale(batch, 10)
    for change, reason in ((-7, "Sold at the gate"), (20, "Other goods")):
        adjust_stock(by(None), surplus.sku, change=change, reason=reason)
    with refused("INVALID_INPUT"):
        commands.withdraw_surplus(root(), surplus, units=4, reason="Back")
    commands.withdraw_surplus(root(), surplus, units=3, reason="Back")
    assert (fresh(surplus.sku).stock, fresh(batch).available_qty) == (20, 4)
