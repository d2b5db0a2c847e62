"""Freight arithmetic. A destination is its three codes, from the province down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from apps.core.types.money import ZERO


@dataclass(frozen=True)
class Rate:
    regions: Sequence[str]
    first: Decimal
    first_price: Decimal
    step: Decimal
    step_price: Decimal

    def fee(self, measure: Decimal) -> Decimal:
        steps = math.ceil(Fraction(measure - self.first) / Fraction(self.step))
        return self.first_price + max(steps, 0) * self.step_price


@dataclass(frozen=True)
class FreeRule:
    # None listed means everywhere.
    regions: Sequence[str]
    min_measure: Decimal
    min_amount: Decimal


@dataclass(frozen=True)
class Tariff:
    default: Rate
    rates: Sequence[Rate] = ()
    free_rules: Sequence[FreeRule] = ()
    # The regions that it refuses or, with `only_listed`, the only ones that it serves.
    listed: Sequence[str] = ()
    only_listed: bool = False


@dataclass(frozen=True)
class Charge:
    fee: Decimal
    rate: Rate
    free_rule: FreeRule | None


def _covers(regions: Sequence[str], destination: Sequence[str]) -> bool:
    return any(code in regions for code in destination)


def charge(tariff: Tariff, destination: Sequence[str], measure: Decimal, amount: Decimal) -> Charge | None:
    """The freight of the goods that share a template, or nothing if it does not deliver there."""
    if _covers(tariff.listed, destination) != tariff.only_listed:
        return None
    most_specific = (rate for code in reversed(destination) for rate in tariff.rates if code in rate.regions)
    rate = next(most_specific, tariff.default)
    for rule in tariff.free_rules:
        reached = measure >= rule.min_measure and amount >= rule.min_amount
        if reached and (not rule.regions or _covers(rule.regions, destination)):
            return Charge(ZERO, rate, rule)
    return Charge(rate.fee(measure), rate, None)
