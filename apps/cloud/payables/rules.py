"""What a merchant is owed for a purchase, and in which day's statement. Pure arithmetic."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from apps.core.clock import day_start
from apps.core.types.money import ZERO

DAY = timedelta(days=1)
DRAWN_UP_AFTER = timedelta(hours=2)


@dataclass(frozen=True)
class Terms:
    unit_price: Decimal
    unit_charge: Decimal
    # Recorded for this purchase alone, less what was waived.
    other_charges: Decimal

    def gross(self, quantity: int) -> Decimal:
        return self.unit_price * quantity

    def charges(self, quantity: int) -> Decimal:
        """Never more than the goods are worth, nor below zero when waived units are refunded."""
        return min(max(self.unit_charge * quantity + self.other_charges, ZERO), self.gross(quantity))

    def due(self, quantity: int) -> Decimal:
        return self.gross(quantity) - self.charges(quantity)


def closed_until(now: datetime) -> datetime:
    """The end of the last day whose statement may be drawn up."""
    return day_start(now - DRAWN_UP_AFTER)
