"""Where a batch is heading. Pure arithmetic."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from apps.cloud.activities.models import Batch
from apps.core.types.money import FEN, MAX_MONEY
from apps.reports.earnings.claims import Standing


@dataclass(frozen=True)
class Position:
    batch: Batch
    standing: Standing
    # The result so far, before what its holders can still claim.
    before_claims: Decimal
    # The units that can still be resold.
    on_sale: int

    def _after(self, units: int, price: Decimal) -> Standing:
        return replace(self.standing, sold=self.standing.sold + units, revenue=self.standing.revenue + units * price)

    def result(self, units: int, price: Decimal) -> Decimal:
        """If that many more sell at that price, and the rest is bought back."""
        return self.before_claims + units * price - self._after(units, price).claim(self.batch).total

    def holders_get(self, units: int, price: Decimal) -> Decimal:
        """In all, with what they have been paid."""
        return self.standing.recorded + self._after(units, price).claim(self.batch).total

    def break_even_price(self) -> Decimal | None:
        """The lowest at which selling all that is left makes no loss. The result never falls as the price rises."""
        prices = range(1, int(MAX_MONEY / FEN))
        place = bisect_left(prices, True, key=lambda fen: self.result(self.on_sale, fen * FEN) >= 0)
        return prices[place] * FEN if self.on_sale and place < len(prices) else None


def likely_sales(pace: Decimal, queue: Sequence[tuple[Decimal, int]]) -> list[int]:
    """For the batches of one SKU in their selling order, each as its days left and its units.

    One sells only when those before it have sold out or matured.
    """
    sales: list[int] = []
    for days, units in queue:
        sales.append(max(0, min(units, int(pace * days) - sum(sales))))
    return sales
