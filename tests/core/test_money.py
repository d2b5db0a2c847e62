from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.types.money import floor_shares, require_money, round_money, split
from tests.helpers import refused

amounts = st.integers(0, 10**14 - 1).map(lambda fen: Decimal(fen).scaleb(-2))
weights = st.lists(st.integers(1, 10**6), min_size=1, max_size=30)


@given(amounts, weights)
def test_shares_sum_to_the_pool_and_each_is_within_a_fen(pool, weights):
    shares = split(pool, weights)
    assert sum(shares) == pool
    for share, weight in zip(shares, weights, strict=True):
        assert abs(Fraction(share) - Fraction(pool) * weight / sum(weights)) < Fraction(1, 100)


@given(amounts, amounts, weights)
def test_rounded_down_shares_never_fall_as_the_pool_grows(one, other, weights):
    smaller, larger = (floor_shares(pool, weights) for pool in sorted((one, other)))
    assert all(before <= after for before, after in zip(smaller, larger, strict=True))
    assert sum(larger) <= max(one, other)


def test_leftovers_go_to_the_largest_fractions_and_ties_to_the_first():
    assert list(map(str, split(Decimal("10.00"), [Decimal("10.00")] * 3))) == ["3.34", "3.33", "3.33"]
    assert list(map(str, split(Decimal("0.02"), [1, 3, 3]))) == ["0.00", "0.01", "0.01"]
    assert list(map(str, split(Decimal(10), [5, 5, 5], places=3))) == ["3.334", "3.333", "3.333"]


def test_halves_round_up():
    assert [round_money(Decimal(text)) for text in ("0.125", "0.135")] == [Decimal("0.13"), Decimal("0.14")]


@pytest.mark.parametrize("text", ["0.001", "0", "-1", "NaN", "sNaN", "Infinity", "1e30", "1000000000000.00"])
def test_what_no_money_column_can_hold_is_refused(text):
    with refused("INVALID_AMOUNT"):
        require_money(Decimal(text))
