"""Adjustments of a merchant's payable. Each difference is a new row, for a later statement."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from apps.cloud.payables import ledger
from apps.cloud.payables.adjusting.plans import Cause, Plan, Type, was_paid_twice
from apps.cloud.payables.deductions import note_deductions
from apps.cloud.payables.figures import Sources, without_snapshots
from apps.cloud.payables.models import Adjustment, Payable
from apps.cloud.settlement.freezing import frozen_by_hand
from apps.core import clock
from apps.core.commands import Context
from apps.core.freezes import lift_freezes
from apps.core.types.money import ZERO

Status, Kind = Payable.Status, Payable.Kind


@dataclass
class PayableTarget:
    row: Payable

    @cached_property
    def sources(self) -> Sources:
        return Sources(without_snapshots([] if self.row.kind == Kind.RECALL else [self.row.purchase_id]))

    @property
    def due(self) -> Decimal:
        if self.row.kind == Kind.RECALL:
            return self.row.settle_amount
        return self.sources.terms(self.row.purchase_id).due(self._quantity)

    @property
    def charged(self) -> Decimal:
        """What a reviewer can waive. The costs of a recall are voided instead."""
        if self.row.kind == Kind.RECALL:
            return ZERO
        return self.sources.terms(self.row.purchase_id).charges(self._quantity)

    @property
    def _quantity(self) -> int:
        """A refund that the payable has not followed yet gets its own deduction."""
        purchase = self.sources.purchases[self.row.purchase_id]
        first = self.row.corrects or self.row
        return purchase.purchase_qty - first.refunded_qty + first.lost_qty

    def plans(self) -> dict[str, Plan]:
        row = self.row
        nothing = Plan(self.due, ledger.recorded(row.corrects or row))
        missing = nothing.due - nothing.recorded
        plans: dict[str, Plan] = {}
        if row.status in Payable.UNSTATED:
            if frozen_by_hand(row):
                plans[Type.UNFREEZE] = nothing
            if row.kind != Kind.REFUND:  # The buyer has the money back, whatever becomes of this row.
                plans[Type.VOID] = nothing
        elif row.kind == Kind.SUPPLY:
            if row.status == Status.SETTLED and nothing.recorded > 0:
                if not was_paid_twice(row):
                    plans[Cause.DUPLICATE] = replace(nothing, debit=row.settle_amount)
                plans[Cause.REVOKED] = replace(nothing, debit=nothing.recorded)
            if missing < 0:
                plans[Cause.WRONG] = replace(nothing, debit=-missing)
            eligible_at, _reason = self.sources.eligibility(row.purchase_id)
            if missing > 0 and row.status != Status.REVERSED and eligible_at and eligible_at <= clock.now():
                plans[Type.SUPPLEMENT] = replace(nothing, credit=missing)
        return plans

    def locked(self, ctx: Context) -> "PayableTarget":
        ctx.lock(Payable.objects.filter(pk__in=[self.row.pk, self.row.corrects_id or self.row.pk]))
        return PayableTarget(ctx.lock_row(Payable, self.row.pk))

    def apply(self, ctx: Context, adjustment: Adjustment, plan: Plan) -> int | None:
        written = self._write(ctx, adjustment, plan)
        note_deductions([self.row.corrects_id or self.row.pk])
        return written

    def _write(self, ctx: Context, adjustment: Adjustment, plan: Plan) -> int | None:
        row, action = self.row, adjustment.action
        if action in (Type.UNFREEZE, Type.VOID):
            lift_freezes(ctx, target=row)
            row.freeze_reason = ""
            row.void(ctx) if action == Type.VOID else ledger.recalculate(ctx, [row], self.sources)
            return None
        if action == Cause.REVOKED:
            row.reverse(ctx)
        kind = Kind.SUPPLEMENT if plan.credit else Kind.DUPLICATE if action == Cause.DUPLICATE else Kind.REVERSAL
        return ledger.write_correction(ctx, row, kind, plan.credit - plan.debit, adjustment).pk
