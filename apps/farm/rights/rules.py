"""Capacity and refunds. Pure arithmetic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

from apps.core.types.money import FULL_RATE, round_money, split


@dataclass(frozen=True)
class Use:
    """A part of an asset, from `start` up to but not including `end`."""

    start: datetime
    end: datetime
    size: Fraction
    exclusive: bool = False

    def overlaps(self, other: "Use") -> bool:
        return self.start < other.end and other.start < self.end


def peak(uses: Iterable[Use]) -> Fraction:
    """The most that is in use at any one moment. Where one use ends as another starts, the end sorts first."""
    changes = sorted(change for use in uses for change in ((use.start, use.size), (use.end, -use.size)))
    return max(accumulate(size for _moment, size in changes), default=Fraction(0))


def room(capacity: Fraction | int, uses: Sequence[Use], wanted: Use) -> Fraction:
    """What is free throughout the wanted period, for a use of its kind."""
    # Uses that overlap the period and each other also do so inside it, so none needs clipping.
    rivals = [use for use in uses if use.overlaps(wanted)]
    if rivals and any(use.exclusive for use in (wanted, *rivals)):
        return Fraction(0)
    return capacity - peak(rivals)


def times_it_fits(capacity: Fraction | int, uses: Sequence[Use], wanted: Use) -> int:
    times = max(0, room(capacity, uses, wanted) // wanted.size)
    return min(times, 1) if wanted.exclusive else times


def refund_bases(paid: Decimal, service_rate: int) -> list[Decimal]:
    """Of the service, and of the deliveries."""
    return split(paid, [service_rate, FULL_RATE - service_rate])


def refund_due(
    *, delivery_base: Decimal, given_up: Decimal, promised: Decimal, service_base: Decimal, unserved: int, term: int
) -> Decimal:
    """Cumulative: each refund pays the difference from the earlier ones, so rounding never adds up."""
    return round_money(delivery_base * given_up / promised) + round_money(service_base * unserved / term)


def unserved_days(start: datetime, end: datetime, now: datetime) -> int:
    """A day that has begun counts as served."""
    return max(0, (end - max(start, now)).days)
