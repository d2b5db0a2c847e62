"""Properties of the arithmetic, judged with exact fractions."""

from decimal import Decimal
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from apps.cloud.activities.rules import Terms, reached_milestone
from apps.cloud.settlement.rules import COVERED_AT_MILESTONES, TYPES
from apps.cloud.settlement.simulation import simulate

FEN = Fraction(1, 100)
patient = settings(deadline=None, max_examples=150)


def yuan(fen):
    return str(Decimal(fen).scaleb(-2))


def half_up(amount):
    return int(amount / FEN + Fraction(1, 2)) * FEN


@st.composite
def cases(draw, refunds=True):
    holdings = draw(st.lists(st.integers(1, 40), min_size=1, max_size=7))
    events, sold, revenue = [], 0, 0
    for _ in range(draw(st.integers(0, 7))):
        if sold == sum(holdings):
            break
        if refunds and sold and draw(st.booleans()):
            units, amount = draw(st.integers(1, sold)), draw(st.integers(0, revenue))
            events.append({"refunded": units, "amount": yuan(amount)})
            sold, revenue = sold - units, revenue - amount
        else:
            units, amount = draw(st.integers(1, sum(holdings) - sold)), draw(st.integers(0, 500_000))
            events.append({"sold": units, "amount": yuan(amount)})
            sold, revenue = sold + units, revenue + amount
    return {
        "unit_price": yuan(draw(st.integers(1, 20_000))),
        "settlement_mode": draw(st.sampled_from(list(COVERED_AT_MILESTONES))),
        "user_profit_rate": draw(st.integers(0, 10_000)),
        "buyback_rate": draw(st.integers(1, 10_000)),
        "holdings": holdings,
        "events": events,
    }


def final_pools(case):
    signed = [(1 if "sold" in event else -1, event) for event in case["events"]]
    sold = sum(sign * event.get("sold", event.get("refunded")) for sign, event in signed)
    revenue = sum(sign * Fraction(event["amount"]) for sign, event in signed)
    price = Fraction(case["unit_price"])
    return {
        "principal": sold * price,
        "profit": half_up(max(0, revenue - sold * price) * Fraction(case["user_profit_rate"], 10_000)),
        "buyback": half_up((sum(case["holdings"]) - sold) * price * Fraction(case["buyback_rate"], 10_000)),
    }


def received(holding):
    return sum(Fraction(holding[kind]) for kind in TYPES)


@patient
@given(cases())
def test_holders_get_the_final_pools_plus_what_the_platform_absorbed(case):
    result = simulate(case)
    absorbed = sum(Fraction(holding["absorbed"]) for holding in result["holdings"])
    assert sum(Fraction(row["amount"]) for row in result["ledger"]) == sum(final_pools(case).values()) + absorbed
    assert all(Fraction(row["amount"]) > 0 for row in result["ledger"])


@patient
@given(cases(refunds=False))
def test_each_pool_is_shared_in_proportion_to_within_a_fen_or_was_overpaid(case):
    for units, holding in zip(case["holdings"], simulate(case)["holdings"], strict=True):
        exact = sum(final_pools(case).values()) * Fraction(units, sum(case["holdings"]))
        assert abs(received(holding) - Fraction(holding["absorbed"]) - exact) < 3 * FEN


@patient
@given(cases())
def test_the_mode_changes_when_holders_are_paid_but_not_what_is_due(case):
    due = [
        [received(h) - Fraction(h["absorbed"]) for h in simulate({**case, "settlement_mode": mode})["holdings"]]
        for mode in COVERED_AT_MILESTONES
    ]
    assert due[0] == due[1] == due[2]


@patient
@given(cases())
def test_no_holder_ends_below_the_stated_worst_case(case):
    terms = Terms(Decimal(case["unit_price"]), case["settlement_mode"], case["user_profit_rate"], case["buyback_rate"])
    for units, holding in zip(case["holdings"], simulate(case)["holdings"], strict=True):
        assert received(holding) >= Fraction(terms.worst_case_payout(units)) - 2 * FEN


@patient
@given(cases())
def test_a_node_pays_each_type_once_and_only_the_types_of_its_mode(case):
    keys = [(row["milestone"], row["holding"], row["type"]) for row in simulate(case)["ledger"]]
    assert len(keys) == len(set(keys))
    early = {kind for milestone, _holding, kind in keys if milestone != "final"}
    assert early <= set(COVERED_AT_MILESTONES[case["settlement_mode"]])


@given(st.integers(1, 10_000), st.data())
def test_the_milestone_is_the_last_quarter_reached(consigned, data):
    sold = data.draw(st.integers(0, consigned))
    assert reached_milestone(sold, consigned) == 4 * sold // consigned * 25
