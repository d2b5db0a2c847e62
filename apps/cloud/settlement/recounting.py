"""A node's dues worked out again for `verify`, a holding at a time, so that no batch has to fit in memory."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal

from apps.cloud.activities.rules import Terms
from apps.cloud.settlement.rules import COVERED_AT_MILESTONES, FINAL, TYPES, pools, rounds_down


class Shares:
    """What `split` or `floor_shares` gives each weight in turn. `sizes` says how often each weight occurs."""

    def __init__(self, total: Decimal, sizes: Mapping[int, int], *, rounded_down: bool) -> None:
        self.fen, self.whole = int(total.scaleb(2)), sum(weight * count for weight, count in sizes.items())
        exact = [(*divmod(self.fen * weight, self.whole), count) for weight, count in sizes.items()]
        left = 0 if rounded_down else self.fen - sum(share * count for share, _remainder, count in exact)
        # By remainder, how many of those still to come get a leftover fen.
        self.leftovers: Counter[int] = Counter()
        for _share, remainder, count in sorted(exact, key=lambda each: each[1], reverse=True):
            self.leftovers[remainder] += min(left, count)
            left -= min(left, count)

    def of_next(self, weight: int) -> Decimal:
        share, remainder = divmod(self.fen * weight, self.whole)
        if self.leftovers[remainder]:
            self.leftovers[remainder] -= 1
            share += 1
        return Decimal(share).scaleb(-2)


class Dues:
    """Ask it once for each holding of the batch, in id order."""

    def __init__(self, terms: Terms, sizes: Mapping[int, int], sold: int, revenue: Decimal, milestone: str) -> None:
        every_pool = pools(terms, sum(quantity * count for quantity, count in sizes.items()), sold, revenue)
        covered = TYPES if milestone == FINAL else COVERED_AT_MILESTONES[terms.settlement_mode]
        self.shares = {kind: Shares(every_pool[kind], sizes, rounded_down=rounds_down(milestone)) for kind in covered}

    def of_next(self, quantity: int) -> dict[str, Decimal]:
        return {kind: shares.of_next(quantity) for kind, shares in self.shares.items()}
