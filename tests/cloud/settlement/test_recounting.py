from collections import Counter
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from apps.cloud.settlement.recounting import Shares
from apps.core.types.money import floor_shares, split


@given(fen=st.integers(0, 100_000), weights=st.lists(st.integers(1, 6), min_size=1, max_size=30))
def test_shares_taken_one_at_a_time_are_those_of_the_whole_list(fen, weights):
    total = Decimal(fen).scaleb(-2)
    for rounded_down, expected in ((True, floor_shares(total, weights)), (False, split(total, weights))):
        shares = Shares(total, Counter(weights), rounded_down=rounded_down)
        assert [shares.of_next(weight) for weight in weights] == expected
