"""What a batch's terms make of its sales. Pure arithmetic."""

from dataclasses import dataclass
from decimal import Decimal

from apps.core.types.money import FULL_RATE, ZERO, at_rate, floor_money

MILESTONES = (25, 50, 75, 100)


@dataclass(frozen=True)
class Terms:
    unit_price: Decimal
    settlement_mode: str
    user_profit_rate: int
    buyback_rate: int

    def principal_pool(self, sold: int) -> Decimal:
        return sold * self.unit_price

    def distributable_profit(self, sold: int, revenue: Decimal) -> Decimal:
        return max(ZERO, revenue - self.principal_pool(sold))

    def profit_pool(self, sold: int, revenue: Decimal) -> Decimal:
        return at_rate(self.distributable_profit(sold, revenue), self.user_profit_rate)

    def buyback_pool(self, unsold: int) -> Decimal:
        return at_rate(unsold * self.unit_price, self.buyback_rate)

    def worst_case_payout(self, quantity: int) -> Decimal:
        """What a holder gets if nothing is resold."""
        return floor_money(quantity * self.unit_price * self.buyback_rate / FULL_RATE)

    def outcomes(self, quantity: int, unit_cost: Decimal, resale_price: Decimal) -> tuple[Decimal, Decimal]:
        """The platform's worst and best result of a sale that sells out, before its operating costs and fees."""
        taken_home, revenue = quantity * (self.unit_price - unit_cost), quantity * resale_price
        resold = taken_home + revenue - self.principal_pool(quantity) - self.profit_pool(quantity, revenue)
        results = (taken_home, resold, taken_home - self.buyback_pool(quantity))
        return min(results), max(results)


def reached_milestone(sold: int, consigned: int) -> int:
    return max((milestone for milestone in MILESTONES if sold * 100 >= milestone * consigned), default=0)
