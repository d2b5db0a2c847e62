"""Adjustments of a buyer's ledger row or buyback."""

from dataclasses import asdict, dataclass, replace

from apps.cloud.activities.models import Batch
from apps.cloud.payables.adjusting.plans import Cause, Plan, Type, was_paid_twice
from apps.cloud.payables.models import Adjustment
from apps.cloud.purchases.holdings import lock_settlement
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement import freezing
from apps.cloud.settlement.commands.posting import lock_rows
from apps.cloud.settlement.corrections import standing, void_row, write_correction
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core.commands import Context
from apps.core.types.money import ZERO

Status = LedgerRow.Status


@dataclass
class LedgerTarget:
    row: LedgerRow

    def plans(self) -> dict[str, Plan]:
        row, now = self.row, standing(self.row)
        nothing = Plan(now.due, now.recorded)
        # What a row that no longer counts leaves missing is paid at once, if no later node will.
        replacement = max(now.due - now.recorded + row.amount, ZERO) if now.is_final else ZERO
        plans: dict[str, Plan] = {}
        if row.status == Status.SETTLED:
            if not was_paid_twice(row):
                plans[Cause.DUPLICATE] = replace(nothing, debit=row.amount)
            plans[Cause.WRONG] = replace(nothing, debit=row.amount, credit=replacement)
            plans[Cause.REVOKED] = replace(nothing, debit=row.amount)
        if now.due > now.recorded:
            plans[Type.SUPPLEMENT] = replace(nothing, credit=now.due - now.recorded)
        if row.status == Status.FROZEN:
            plans[Type.UNFREEZE] = nothing
        if row.status in LedgerRow.UNPOSTED:
            plans[Type.VOID] = replace(nothing, credit=replacement)
        return plans

    def locked(self, ctx: Context) -> "LedgerTarget":
        lock_settlement([self.row.batch_id])
        ctx.lock_row(Batch, self.row.batch_id)
        return LedgerTarget(lock_rows(ctx, [self.row.pk]).rows[0])

    def apply(self, ctx: Context, adjustment: Adjustment, plan: Plan) -> int | None:
        row, written = self.row, None
        facts = {**asdict(plan), "adjustment_no": adjustment.adjustment_no, "action": adjustment.action}
        if adjustment.action == Type.UNFREEZE:
            freezing.unfreeze(ctx, row)
            if row.status == Status.FROZEN:  # Its reviewer had refused it.
                row.approve(ctx)
        elif adjustment.action == Type.VOID:
            void_row(ctx, row)
        elif adjustment.action in (Cause.WRONG, Cause.REVOKED):
            row.reverse(ctx)
        # The credit comes first, so that the balance has to cover only the difference.
        if plan.credit:
            written = write_correction(ctx, row, plan.credit, counts=True, facts=facts)
        if plan.debit:
            written = write_correction(ctx, row, -plan.debit, counts=adjustment.action == Cause.WRONG, facts=facts)
        return written.pk if written else None


@dataclass
class BuybackTarget:
    """One that has no ledger row yet. A holding's cannot be voided: it is rejected and recalculated."""

    row: Buyback

    def plans(self) -> dict[str, Plan]:
        possible = {
            Type.UNFREEZE: self.row.status == Buyback.Status.FROZEN,
            Type.VOID: self.row.holding_id is None and self.row.status in Buyback.void.sources,
        }
        return {action: Plan(self.row.payable_amount, ZERO) for action, applies in possible.items() if applies}

    def locked(self, ctx: Context) -> "BuybackTarget":
        ctx.lock_row(Batch, self.row.batch_id)
        return BuybackTarget(ctx.lock_row(Buyback, self.row.pk))

    def apply(self, ctx: Context, adjustment: Adjustment, plan: Plan) -> None:
        if adjustment.action == Type.UNFREEZE:
            self.row.unfreeze(ctx)
        else:
            self.row.void(ctx)
            ctx.lock_row(Pickup, self.row.pickup_id).release(ctx)
        ctx.lock_row(Batch, self.row.batch_id).store(ctx)  # A review screen opened earlier did not count this row.
