from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.farm.harvest.rules import Claim, part_of, share_out

STEP = Decimal("0.001")
amounts = st.decimals(STEP, Decimal(500), places=3)
owed = st.lists(amounts, min_size=1, max_size=12)
rates = st.sampled_from([Fraction(1), Fraction(2), Fraction(1, 2), Fraction(1000), Fraction(1, 1000)])


def claims(*quantities):
    return [Claim(Decimal(quantity)) for quantity in quantities]


@pytest.mark.parametrize(
    ("supply", "wanted", "places", "cap", "expected"),
    [
        ("10", (5, 5, 5), 3, None, ("3.334", "3.333", "3.333")),
        ("10", (5, 5, 5), 0, None, (4, 3, 3)),
        ("20", (5, 5, 5), 3, None, (5, 5, 5)),
        ("2", (1, 1, 1, 1), 0, None, (1, 1, 0, 0)),
        ("9", (30, 10, 5), 3, None, (6, 2, 1)),
        ("10", (30, 10, 5), 3, "4", (4, 4, 2)),
        ("99", (30, 10, 3), 3, "4", (4, 4, 3)),
        ("5", (), 3, None, ()),
    ],
)
def test_worked_examples(supply, wanted, places, cap, expected):
    assert share_out(Decimal(supply), claims(*wanted), places, cap and Decimal(cap)) == list(map(Decimal, expected))


@given(amounts, owed)
def test_all_is_given_and_each_share_is_within_a_step_of_its_proportion(supply, wanted):
    shares, total = share_out(supply, claims(*wanted), 3), min(supply, sum(wanted))
    assert sum(shares) == total
    for share, due in zip(shares, wanted, strict=True):
        assert 0 <= share <= due
        assert abs(Fraction(share) - Fraction(total) * Fraction(due) / Fraction(sum(wanted))) < STEP


@given(amounts, owed, amounts)
def test_a_cap_holds_and_wastes_nothing(supply, wanted, cap):
    shares, most = share_out(supply, claims(*wanted), 3, cap), [min(due, cap) for due in wanted]
    assert sum(shares) == min(supply, sum(most))
    assert all(0 <= share <= limit for share, limit in zip(shares, most, strict=True))


@given(amounts, rates, amounts)
def test_a_conversion_never_costs_the_buyer_and_can_always_be_met(due, rate, given_now):
    claim = Claim(due, rate)
    assert claim.credit(claim.need(3)) == due
    assert Fraction(claim.need(3) - STEP) * rate < due
    assert claim.credit(given_now) <= min(due, Fraction(given_now) * rate)


def test_a_crumb_that_counts_for_nothing_is_not_sent():
    assert share_out(Decimal("0.001"), [Claim(Decimal(5), Fraction(1, 2))], 3) == [0]


@given(amounts, st.lists(amounts, min_size=1, max_size=6))
def test_parcels_add_up_to_the_entitlement(entitlement, parcels):
    worth = [part_of(entitlement, sum(parcels[:count], Decimal()), sum(parcels)) for count in range(len(parcels) + 1)]
    assert (worth[0], worth[-1], sorted(worth)) == (0, entitlement, worth)
