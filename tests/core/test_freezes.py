import pytest

from apps.accounts.models import Merchant
from apps.core.commands import Context
from apps.core.freezes import Freeze, frozen_ids, is_frozen, lift_freezes, place_freeze, require_unfrozen
from tests.helpers import refused

pytestmark = pytest.mark.django_db
POSTING, SHIPPING = Freeze.Flag.POSTING, Freeze.Flag.SHIPPING


@pytest.fixture
def rows():
    return [Merchant.objects.create(name=name) for name in ("target", "first cause", "second cause")]


def test_a_row_stays_frozen_until_its_last_freeze_is_lifted(rows):
    target, first, second = rows
    for source in (first, first, second, None):
        place_freeze(Context(), target, POSTING, reason="disputed", source=source)
    assert Freeze.objects.count() == 3
    assert lift_freezes(Context(), source=first) == 1
    assert lift_freezes(Context(), target=target) == 1
    with refused("FROZEN"):
        require_unfrozen(POSTING, first, target)
    assert lift_freezes(Context(), source=second) == 1
    assert not is_frozen(POSTING, target)


def test_a_freeze_binds_only_its_row_and_flag_and_can_be_placed_again(rows):
    target, other, _third = rows
    for _round in range(2):
        lift_freezes(Context(), target=target)
        place_freeze(Context(), target, POSTING, reason="disputed")
    assert list(Merchant.objects.filter(pk__in=frozen_ids(Merchant, POSTING))) == [target]
    assert not is_frozen(SHIPPING, target)
    assert not is_frozen(POSTING, other)
    assert not is_frozen(POSTING)
