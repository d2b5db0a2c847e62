"""Rounding and splitting. Pure arithmetic."""

import heapq
from collections.abc import Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _

from apps.core.errors import BusinessError

FEN = Decimal("0.01")
ZERO = Decimal("0.00")
MAX_MONEY = Decimal("999999999999.99")
MAX_UNITS = 1_000_000_000
FULL_RATE = 10_000


def round_money(amount: Decimal) -> Decimal:
    return amount.quantize(FEN, ROUND_HALF_UP)


def floor_money(amount: Decimal) -> Decimal:
    return amount.quantize(FEN, ROUND_DOWN)


def at_rate(amount: Decimal, basis_points: int) -> Decimal:
    return round_money(amount * basis_points / FULL_RATE)


def require_money(amount: Decimal, *, allow_zero: bool = False) -> Decimal:
    """Refuse what a money column cannot hold, without relying on the database to notice."""
    lowest = ZERO if allow_zero else FEN
    if not (amount.is_finite() and lowest <= amount <= MAX_MONEY and amount == round_money(amount)):
        message = _("%(amount)s is not a valid amount: use whole fen from %(lowest)s to %(highest)s.")
        values = {"amount": amount, "lowest": lowest, "highest": MAX_MONEY}
        raise BusinessError("INVALID_AMOUNT", message % values, status=400)
    return round_money(amount)


def split_units(total: int, weights: Sequence[int] | Sequence[Decimal]) -> list[int]:
    """Largest remainder: floor each share; leftovers go to the largest fractions, ties to the earlier weight."""
    whole = sum(weights)
    exact = [divmod(total * weight, whole) for weight in weights]
    shares = [int(share) for share, _remainder in exact]
    for index in heapq.nlargest(total - sum(shares), range(len(shares)), key=lambda i: exact[i][1]):
        shares[index] += 1
    return shares


def split(total: Decimal, weights: Sequence[int] | Sequence[Decimal], places: int = 2) -> list[Decimal]:
    """Shares that always sum to `total`, by largest remainder at `places` decimals."""
    return [Decimal(share).scaleb(-places) for share in split_units(int(total.scaleb(places)), weights)]


def floor_shares(total: Decimal, weights: Sequence[int]) -> list[Decimal]:
    """Shares rounded down. Unlike `split`, none of them ever falls as `total` grows."""
    fen, whole = int(total.scaleb(2)), sum(weights)
    return [Decimal(fen * weight // whole).scaleb(-2) for weight in weights]
