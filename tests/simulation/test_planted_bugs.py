"""Each bug is one that a careless change could bring. The simulation must stop on it, and say where."""

import re
from copy import copy
from datetime import timedelta

import pytest
from django.db.models import F

from apps.catalog import lots, stock
from apps.catalog import rules as freight_rules
from apps.catalog.models import Sku
from apps.cloud.activities.rules import Terms
from apps.cloud.payables import rules as payable_rules
from apps.core.background import leases
from apps.core.history.idempotency import Request
from apps.core.history.models import IdempotencyRecord
from apps.farm.rights import rules as right_rules
from apps.incidents.recall import forward, kin
from apps.orders import normal
from apps.overseas.inventory import ledger
from apps.overseas.inventory.moving import request, saga
from apps.reports import equation
from apps.reports.earnings.claims import Standing
from tests.helpers import assert_consistent
from tests.simulation.lines import earnings
from tests.simulation.model.books import DisagreementError
from tests.simulation.run import SimulationError, VerifyError, simulate

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.mariadb]
SHOP = ("shop", "refunds")
FLASH = ("supply", "activities", "flash")
SEED = 2


def caught(lines, stretch=60):
    with pytest.raises(SimulationError, match=rf"^seed {SEED}, step \d+, after ") as failure:
        simulate(SEED, 2000, stretch, lines)
    return failure.value.__cause__


def freight_charges_the_first_unit_twice(rate, measure, fee=freight_rules.Rate.fee):
    return fee(rate, measure + 1)


def unit_charge_is_taken_once(terms, quantity):
    return min(terms.unit_charge + terms.other_charges, terms.gross(quantity))


def profit_is_shared_on_all_revenue(terms, sold, revenue):
    return revenue


def service_and_delivery_are_swapped(paid, service_rate, bases=right_rules.refund_bases):
    return bases(paid, service_rate)[::-1]


def no_buyback_is_set_aside(standing, batch, before=None, claim=Standing.claim):
    return claim(standing, batch, before)._replace(for_buyback=0)


def own_goods_cost_nothing(sku, lot_id, units, flow_type):
    return 0


def withdrawals_are_gone_once_requested(real=equation.equation):
    terms = real()
    on_their_way = next(debt.total for debt in equation.to_buyers() if debt.code == "withdrawals")
    return terms._replace(went_out=terms.went_out + on_their_way, owed=terms.owed - on_their_way)


WRONG_RULES = [
    (freight_rules.Rate, "fee", freight_charges_the_first_unit_twice, SHOP, "wallet|card"),
    (payable_rules.Terms, "charges", unit_charge_is_taken_once, FLASH, "merchant"),
    (Terms, "distributable_profit", profit_is_shared_on_all_revenue, (*FLASH, "resale"), "wallet|earned|result"),
    (right_rules, "refund_bases", service_and_delivery_are_swapped, ("land", "refunds"), "wallet|card"),
    (Standing, "claim", no_buyback_is_set_aside, (*FLASH, "dispositions"), "result"),
    (stock, "_cost", own_goods_cost_nothing, SHOP, "result"),
    (earnings, "equation", withdrawals_are_gone_once_requested, ("wallets",), "equation"),
]


@pytest.mark.parametrize(
    ("owner", "name", "bug", "lines", "figures"),
    [pytest.param(*row, id=row[1], marks=() if row is WRONG_RULES[0] else pytest.mark.soak) for row in WRONG_RULES],
)
def test_only_the_model_sees_a_wrong_rule(monkeypatch, owner, name, bug, lines, figures):
    """`verify` recomputes with the product's own rules, so it agrees with them."""
    monkeypatch.setattr(owner, name, bug)
    cause = caught(lines)
    assert isinstance(cause, DisagreementError)
    assert str(cause).split()[0] in figures.split("|")
    assert_consistent()


@pytest.mark.soak
def test_only_the_model_sees_damaged_goods_offered_as_sound(monkeypatch):
    def change(ctx, position, kind, number="", real=ledger.move_position_stock, **changes):
        if kind == "POST":
            changes["available"] += changes.pop("hold")
            del changes["damaged"]
        real(ctx, position, kind, number, **changes)

    monkeypatch.setattr(ledger, "move_position_stock", change)
    assert str(caught(("receiving",))).startswith("position ")
    assert_consistent()


def unchecked(flag, **overlooked):
    """The lot is judged as if it had these values."""

    def refusal(lot, asked, now, real=lots.refusal):
        seen = copy(lot)
        vars(seen).update(overlooked if asked == flag else {})
        return real(seen, asked, now)

    return refusal


def first_buyer_is_left_out(*asked, deliveries=forward._deliveries):
    stops = list(deliveries(*asked))
    return [stop for stop in stops if stop.order.user_id != stops[0].order.user_id]


LOTS = ("lots", *SHOP)
RECALLS = ("recalls", *SHOP)
WRONG_LOTS = {
    "freshest first": (lots, "EARLIEST_FIRST", lots.FRESHEST_FIRST, LOTS, r"lot \d+"),
    "a buyer is missing": (forward, "_deliveries", first_buyer_is_left_out, LOTS, "names the buyers"),
    "a supply is missing": (kin, "family", lambda lot: [lot], FLASH, "names the buyers"),
    "shipped expired": (lots, "refusal", unchecked(lots.SHIPPING, expire_at=None), LOTS, "left after its expiry"),
    "shipped recalled": (lots, "refusal", unchecked(lots.SHIPPING, status="active"), RECALLS, "left during its recall"),
    "sold too late": (lots, "refusal", unchecked(lots.SALE, sell_by_at=None), LOTS, "sold after its sell-by"),
}


@pytest.mark.soak
@pytest.mark.parametrize(("owner", "name", "bug", "lines", "problem"), WRONG_LOTS.values(), ids=WRONG_LOTS)
def test_the_model_sees_a_wrong_lot(monkeypatch, owner, name, bug, lines, problem):
    monkeypatch.setattr(owner, name, bug)
    cause = caught(lines, stretch=200)
    assert isinstance(cause, DisagreementError)
    assert re.search(problem, str(cause))


def test_stock_that_changes_without_its_flow(monkeypatch):
    def restock(ctx, flow_type, returns):
        for sku_id, _lot_id, units, _number in returns:
            Sku.objects.filter(pk=sku_id).update(stock=F("stock") + units)

    monkeypatch.setattr(normal, "_restock", restock)
    assert isinstance(caught(SHOP), VerifyError)


def test_a_debt_that_the_equation_leaves_out(monkeypatch):
    def without_withdrawals(real=equation.to_buyers):
        return [debt for debt in real() if debt.code != "withdrawals"]

    monkeypatch.setattr(equation, "to_buyers", without_withdrawals)

    assert list(caught(("wallets",)).args[0]) == ["the_books_balance_as_a_whole"]


def test_a_request_key_that_is_forgotten(monkeypatch):
    claim = Request.claim

    def forget_and_claim(sent):
        IdempotencyRecord.objects.filter(**sent.key).delete()
        claim(sent)

    monkeypatch.setattr(Request, "claim", forget_and_claim)
    assert "did not give its first answer again" in str(caught(("wallets",)))


@pytest.mark.soak
def test_events_that_a_dead_worker_holds_for_ever(monkeypatch):
    monkeypatch.setattr(leases, "LENGTH", timedelta(days=3650))
    assert str(caught(("land",))).startswith("work is stuck")


@pytest.mark.soak
def test_a_move_that_is_never_resumed(monkeypatch):
    monkeypatch.setattr(saga, "resume", lambda ctx, move: None)
    monkeypatch.setattr(request, "PATIENCE_SECONDS", 0)
    cause = str(caught(("receiving",)))
    assert "half done" in cause or "lastly overseas.resume_moves" in cause
