"""Runs a node over a batch's holdings, and writes ledger rows. The caller holds the batch's settlement lock."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import Holders
from apps.cloud.purchases.models import EQUIVALENT_PLACES, Holding
from apps.cloud.resale.models import Progress
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.settlement.rules import BUYBACK, FINAL, PROFIT, Node, Payout
from apps.core.commands import Context
from apps.core.records import bulk
from apps.core.types import snapshots
from apps.core.types.money import ZERO, split
from apps.wallets.models import Direction

COUNTED = LedgerRow.objects.exclude(ledger_status=LedgerRow.Status.VOID).exclude(counts_as="")
# Those of a final node, without the overdue pickups.
HOLDERS_BUYBACKS = Buyback.objects.filter(holding__isnull=False)


@dataclass(frozen=True)
class Share:
    """One holding's part in a node."""

    position: int
    holding: Holding
    payout: Payout
    earlier: dict[str, Decimal]
    unposted: dict[str, Decimal]


class BatchNode(Node):
    def __init__(self, ctx: Context, batch: Batch, step: Progress, milestone: str) -> None:
        self.ctx, self.batch, self.step = ctx, batch, step
        self.holders = Holders(batch)
        super().__init__(
            batch.terms, self.holders.weights, step.effective_sold_qty, step.confirmed_sales_amount, milestone
        )
        self.sold_units = split(Decimal(self.sold), self.holders.weights, EQUIVALENT_PLACES)
        # Holdings of one size mostly have the same figures.
        self._snapshot = lru_cache(maxsize=1000)(self._freeze)

    def share_chunks(self, *columns: str) -> Iterator[list[Share]]:
        """With `columns`, the holdings have only those."""
        for holdings in self.holders.locked_chunks(self.ctx, *columns):
            earlier: dict[int, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
            unposted: dict[int, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
            # The final node's own rows never count, so that recalculating it repeats the same split.
            ids = bulk.among([holding.pk for holding in holdings.values()])
            rows = COUNTED.filter(holding__in=ids).exclude(milestone=FINAL)
            for holding_id, kind, direction, size, status in rows.values_list(
                "holding", "counts_as", "direction", "amount", "ledger_status"
            ):
                amount = size if direction == Direction.CREDIT else -size
                earlier[holding_id][kind] += amount
                if status in LedgerRow.UNPOSTED:
                    unposted[holding_id][kind] += amount
            yield [
                Share(
                    position,
                    holding,
                    self.payout(position, earlier[holding.pk]),
                    earlier[holding.pk],
                    unposted[holding.pk],
                )
                for position, holding in holdings.items()
            ]

    def write_rows(self, shares: list[Share]) -> None:
        """Principal and profit. A buyback's row waits for its review."""
        rows = []
        for share in shares:
            share.holding.recognized_profit += share.payout.amounts.get(PROFIT, ZERO)
            for kind, amount in share.payout.amounts.items():
                if kind != BUYBACK:
                    rows.append(ledger_row(self.batch, share.holding, kind, amount, self.explain(share, kind)))
        bulk.insert(LedgerRow, rows)

    def explain(self, share: Share, kind: str, version: int = 1) -> dict[str, Any]:
        due = share.payout.due[kind]
        return self._snapshot(
            calculation_version=version,
            pool=self.pools[kind],
            holding_qty=self.holders.weights[share.position],
            holding_sold=self.sold_units[share.position],
            due=due,
            rounding=due - self.floors[kind][share.position],
            earlier=share.earlier.get(kind, ZERO),
            earlier_unposted=share.unposted.get(kind, ZERO),
            amount=share.payout.amounts.get(kind, ZERO),
        )

    def _freeze(self, **own: Any) -> dict[str, Any]:
        common = {
            "milestone": self.milestone,
            "progress_id": self.step.pk,
            "crossed_milestones": self.step.crossed_milestones,
            "consigned": self.step.consign_qty,
            "sold": self.sold,
            "revenue": self.revenue,
        }
        return snapshots.freeze(common | own, source_version=self.batch.version, now=self.ctx.now)


def ledger_row(batch: Batch, holding: Holding, kind: str, amount: Decimal, facts: dict[str, Any]) -> dict[str, Any]:
    status = LedgerRow.Status.POSTABLE if amount <= batch.auto_posting_limit else LedgerRow.Status.PENDING_REVIEW
    return {
        "user_id": holding.user_id,
        "holding_id": holding.pk,
        "batch_id": batch.pk,
        "ledger_type": kind,
        "counts_as": kind,
        "milestone": facts["milestone"],
        "amount": amount,
        "cumulative_effective_qty": Decimal(facts["holding_sold"]),
        "cumulative_due_amount": Decimal(facts["due"]),
        "historical_ledger_amount": Decimal(facts["earlier"]),
        "pending_posting_amount": Decimal(facts["earlier_unposted"]),
        "rounding_adjustment_amount": Decimal(facts["rounding"]),
        "calculation_version": facts["calculation_version"],
        "calculation_snapshot": facts,
        "platform_cost_policy_snapshot": batch.rule_snapshot["platform_cost_policy_snapshot"],
        "ledger_status": status,
        "idempotency_key": f"{batch.pk}:{holding.pk}:{facts['milestone']}:{facts['calculation_version']}:{kind}",
    }
