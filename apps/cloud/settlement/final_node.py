from decimal import Decimal
from typing import Any

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.holdings import move_holdings
from apps.cloud.purchases.models import EQUIVALENT_PLACES, Holding
from apps.cloud.resale.models import Progress
from apps.cloud.settlement.ledger import BatchNode, Share
from apps.cloud.settlement.models import Buyback
from apps.cloud.settlement.rules import BUYBACK, FINAL
from apps.cloud.supply.pools import Pool
from apps.core.commands import Context
from apps.core.records import bulk, store_all
from apps.core.types.money import ZERO, split, split_units

# The cut-over moves the first two into the third.
UNSOLD = (Pool.CONSIGN_FROZEN, Pool.RESALE_AVAILABLE, Pool.BUYBACK_PENDING)


class FinalNode(BatchNode):
    """The last node also spreads what is unsold. Building it again gives the same split."""

    def __init__(self, ctx: Context, batch: Batch) -> None:
        super().__init__(ctx, batch, batch.progress.get(trigger_type=Progress.Trigger.FINAL), FINAL)
        weights = self.holders.weights
        self.unsold_units = split(Decimal(batch.consign_qty - self.sold), weights, EQUIVALENT_PLACES)
        self.physical_units = split_units(self._goods(), weights)

    def run(self) -> None:
        transition = Holding.await_buyback if self.batch.unsold_qty else Holding.complete
        for shares in self.share_chunks():
            self.write_rows(shares)
            for share in shares:
                self.close_holding(share)
            holdings = [share.holding for share in shares]
            move_holdings(self.ctx, transition, [row for row in holdings if row.status != Holding.Status.FROZEN])
            store_all(self.ctx, holdings)
            if self.batch.unsold_qty:
                bulk.insert(Buyback, [self._new_buyback(share) for share in shares])

    def follow_cancellations(self) -> None:
        """An order that was cancelled since `run` gave its units back. Nobody has seen the buybacks yet."""
        if (goods := self._goods()) == sum(self.physical_units):
            return
        before, self.physical_units = self.physical_units, split_units(goods, self.holders.weights)
        both = zip(self.holders.ids, before, self.physical_units, strict=True)
        changed = {holding_id: new for holding_id, old, new in both if new != old}
        for holding_ids in bulk.chunks(changed):
            rows = Buyback.objects.filter(holding__in=holding_ids).values_list("pk", "holding")
            bulk.update(Buyback, {pk: {"physical_qty": changed[holding_id]} for pk, holding_id in rows})

    def close_holding(self, share: Share) -> None:
        holding = share.holding
        holding.unsold_equivalent_qty = holding.buyback_equivalent_qty = self.unsold_units[share.position]
        holding.normal_refund_offset_amount = share.payout.withheld
        holding.platform_risk_absorbed_amount = share.payout.excess

    def buyback_figures(self, share: Share) -> dict[str, Any]:
        return {
            "remaining_equivalent_qty": self.unsold_units[share.position],
            "physical_qty": self.physical_units[share.position],
            "buyback_amount": share.payout.due[BUYBACK],
            "payable_amount": share.payout.amounts.get(BUYBACK, ZERO),
        }

    def _goods(self) -> int:
        pools = PoolBalance.objects.filter(batch=self.batch, pool_code__in=UNSOLD)
        return sum(pools.values_list("qty", flat=True)) + self.batch.buyback_qty

    def _new_buyback(self, share: Share) -> dict[str, Any]:
        batch = self.batch
        return {
            "batch_id": batch.pk,
            "holding_id": share.holding.pk,
            "user_id": share.holding.user_id,
            "unit_principal": batch.purchase_unit_price,
            "buyback_rate": batch.buyback_rate,
            "target_platform_product_id": batch.buyback_sku.product_id,
            "target_platform_sku_id": batch.buyback_sku_id,
            "prepared_at": self.ctx.now,
            "calculation_snapshot": self.explain(share, BUYBACK),
            **self.buyback_figures(share),
        }
