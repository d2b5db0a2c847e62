"""Sharing a harvest among entitlements. Pure arithmetic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from apps.core.types.money import split_units

PLACES = 3


@dataclass(frozen=True)
class Claim:
    """What a right is still owed, in its own unit. One unit of the harvest is `rate` of those."""

    owed: Decimal
    rate: Fraction = Fraction(1)

    def steps(self, places: int) -> int:
        """The harvest's smallest steps that cover it. Rounded up, or a converted claim could never be met."""
        return math.ceil(Fraction(self.owed) / self.rate * 10**places)

    def need(self, places: int) -> Decimal:
        return Decimal(self.steps(places)).scaleb(-places)

    def credit(self, quantity: Decimal) -> Decimal:
        """How much of the entitlement `quantity` of the harvest uses up. Rounding favours the buyer."""
        return min(self.owed, _floor(Fraction(quantity) * self.rate))


def share_out(quantity: Decimal, claims: Sequence[Claim], places: int, cap: Decimal | None = None) -> list[Decimal]:
    """Each claim in full if there is enough, else in proportion by largest remainder. None gets more than `cap`."""
    needs = [claim.steps(places) for claim in claims]
    supply = int(quantity.scaleb(places))
    steps = _split(supply, needs, supply if cap is None else int(cap.scaleb(places)))
    shares = [Decimal(step).scaleb(-places) for step in steps]
    # A crumb too small to count in the right's own unit stays in the warehouse.
    return [share if claim.credit(share) else Decimal(0) for claim, share in zip(claims, shares, strict=True)]


def _split(supply: int, needs: list[int], cap: int) -> list[int]:
    """The largest claims reach the cap first; the others share what that leaves."""
    shares, whole = [0] * len(needs), sum(needs)
    waiting = sorted(range(len(needs)), key=needs.__getitem__)
    while waiting and needs[waiting[-1]] * min(supply, whole) >= cap * whole:
        index = waiting.pop()
        shares[index], supply, whole = cap, supply - cap, whole - needs[index]
    waiting.sort()
    for index, share in zip(waiting, split_units(min(supply, whole), [needs[i] for i in waiting]), strict=True):
        shares[index] = share
    return shares


def part_of(entitlement: Decimal, part: Decimal, whole: Decimal) -> Decimal:
    """What `part` of an allocation of `whole` is worth. Always taken of a running total, so no rounding adds up."""
    return _floor(Fraction(entitlement) * Fraction(part) / Fraction(whole))


def _floor(value: Fraction) -> Decimal:
    return Decimal(math.floor(value * 10**PLACES)).scaleb(-PLACES)
