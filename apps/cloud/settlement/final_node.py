from decimal import Decimal
from typing import Any

from apps.cloud.activities.inventory import units_in
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import EQUIVALENT_PLACES
from apps.cloud.resale.models import Progress
from apps.cloud.settlement.ledger import BatchNode, Share
from apps.cloud.settlement.rules import BUYBACK, FINAL
from apps.cloud.supply.pools import Pool
from apps.core.commands import Context
from apps.core.types.money import ZERO, split, split_units


class FinalNode(BatchNode):
    """The last node also spreads what is unsold. Building it again gives the same split."""

    def __init__(self, ctx: Context, batch: Batch) -> None:
        super().__init__(ctx, batch, batch.progress.get(trigger_type=Progress.Trigger.FINAL), FINAL)
        weights = self.holders.weights
        self.unsold_units = split(Decimal(batch.consign_qty - self.sold), weights, EQUIVALENT_PLACES)
        self.physical_units = split_units(units_in(batch, Pool.BUYBACK_PENDING) + batch.buyback_qty, weights)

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
