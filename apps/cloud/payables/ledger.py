"""Keeps payables in step with their purchases, and writes corrections once a statement has fixed them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.db.models import Q

from apps.cloud.payables.deductions import note_deductions
from apps.cloud.payables.figures import Sources, without_snapshots
from apps.cloud.payables.models import Adjustment, Payable
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.core.commands import Context
from apps.core.freezes import Freeze
from apps.core.records import Transition, store_all
from apps.core.types import snapshots
from apps.core.types.money import ZERO

Status, Kind = Payable.Status, Payable.Kind
STEPS = {transition.target: transition for transition in (Payable.wait, Payable.fall_due, Payable.freeze, Payable.void)}


def refresh(ctx: Context, ids: Collection[int]) -> None:
    payables = Payable.objects.filter(pk__in=ids)
    sources = Sources(ctx.lock(without_snapshots(set(payables.values_list("cloud_order_item", flat=True)))))
    impacts = ctx.lock(RefundImpact.objects.filter(cloud_order_item__in=sources.purchases))
    rows = ctx.lock(payables)
    for row in rows:
        # It became void with the refund of goods that only later turned out to be lost.
        if row.status == Status.VOID and _is_wholly_refunded(vars(row)) and sources.lost_qty(row.cloud_order_item_id):
            row.revive(ctx)
    recalculate(ctx, [row for row in rows if row.status in Payable.UNSTATED], sources)
    for row in rows:
        if row.kind != Kind.SUPPLY:
            continue
        if row.lost_qty != (lost := sources.lost_qty(row.cloud_order_item_id)):
            row.lost_qty = lost  # Its statement is fixed, so finance pays the difference as a supplement.
            row.store(ctx)
        if row.refunded_qty < sources.purchases[row.cloud_order_item_id].primary_refund_qty:
            _deduct_refunds(ctx, row, sources, [i for i in impacts if i.cloud_order_item_id == row.cloud_order_item_id])
    note_deductions([row.pk for row in rows if row.kind == Kind.SUPPLY])


def recalculate(ctx: Context, rows: Sequence[Payable], sources: Sources) -> None:
    """For locked rows that are in no statement yet."""
    freezes = Freeze.objects.filter(target_type=Payable._meta.label_lower, flag=Freeze.Flag.POSTING, lifted_at=None)
    reasons = dict(freezes.filter(target_id__in=[row.pk for row in rows]).values_list("target_id", "reason"))
    moves: dict[Transition, list[Payable]] = defaultdict(list)
    for row in rows:
        thawed_at = row.eligible_at if row.eligible_reason == Payable.Reason.UNFROZEN else None
        if row.kind == Kind.SUPPLY:
            _copy_figures(ctx, row, sources)
        row.freeze_reason = reasons.get(row.pk, "")
        status = status_for(ctx, vars(row), held=row.pk in reasons or row.dispute_status == Payable.Dispute.OPEN)
        if (row.status, status) == (Status.FROZEN, Status.READY):
            thawed_at = ctx.now
        if thawed_at and row.eligible_at and row.eligible_at < thawed_at:
            row.eligible_at, row.eligible_reason = thawed_at, Payable.Reason.UNFROZEN
        if status != row.status:
            moves[STEPS[status]].append(row)
    for transition, moved in moves.items():
        transition.take_all(ctx, moved)
    store_all(ctx, rows)


def _is_wholly_refunded(figures: dict[str, Any]) -> bool:
    return bool(figures["refunded_qty"]) and not figures["effective_qty"] and figures["kind"] == Kind.SUPPLY


def status_for(ctx: Context, figures: dict[str, Any], *, held: bool = False) -> str:
    if _is_wholly_refunded(figures):
        return Status.VOID
    if held:
        return Status.FROZEN
    return Status.READY if figures["eligible_at"] and figures["eligible_at"] <= ctx.now else Status.WAITING


def _copy_figures(ctx: Context, row: Payable, sources: Sources) -> None:
    for name, value in sources.figures(row.purchase_id).items():
        setattr(row, name, value)
    if row.changes().keys() & {"effective_qty", "merchant_charge_amount"}:
        row.calculation_snapshot = sources.explain(row.purchase_id, ctx.now)
        row.ledger_version += 1


def recorded(first: Payable) -> Decimal:
    """What a purchase's row and its corrections come to. Taking back a duplicate corrects none of them."""
    rows = Payable.objects.filter(Q(pk=first.pk) | Q(corrects=first)).exclude(ledger_status=Status.VOID)
    return sum(rows.exclude(kind=Kind.DUPLICATE).values_list("settle_amount", flat=True), ZERO)


def unapproved(first: Payable) -> Decimal:
    """What is left of the charge or waiver that awaits review. A waiver meanwhile is set against it."""
    waiting = first.adjustments.filter(status__in=Adjustment.OPEN, charge__isnull=False).first()
    since = first.charges.filter(pk__gte=waiting.charge_id).values_list("amount", flat=True) if waiting else ()
    return sum(since, ZERO)


def write_correction(
    ctx: Context, first: Payable, kind: str, amount: Decimal, adjustment: Adjustment, **more: Any
) -> Payable:
    """It is due at once, and so enters the statement of today."""
    copied = ("merchant_id", "supply_id", "batch_id", "cloud_order_item_id", "goods", "supply_unit_price")
    facts = {**snapshots.content(adjustment.preview_snapshot), "adjustment_no": adjustment.adjustment_no}
    return Payable.objects.create(
        **{name: getattr(first, name) for name in copied},
        **({"refund_deduction": -amount} if kind == Kind.REFUND else {"correction_amount": amount}),
        **more,
        kind=kind,
        corrects=first,
        settle_amount=amount,
        eligible_at=ctx.now,
        eligible_reason=Payable.Reason.ADJUSTED,
        calculation_snapshot=snapshots.freeze(facts, source_version=first.version, now=ctx.now),
        ledger_status=Status.READY,
        idempotency_key=f"adjustment:{adjustment.pk}",
    )


def _deduct_refunds(ctx: Context, first: Payable, sources: Sources, impacts: Sequence[RefundImpact]) -> None:
    """The refund had its own review, so its adjustment needs none."""
    purchase, terms = sources.purchases[first.purchase_id], sources.terms(first.purchase_id)
    units, before = purchase.primary_refund_qty - first.refunded_qty, recorded(first)
    # A charge that still awaits review has not been deducted, so it must not shrink this deduction.
    terms = replace(terms, other_charges=terms.other_charges - unapproved(first))
    quantity = sources.effective_qty(purchase.pk)
    amount = min(before, terms.due(quantity + units) - terms.due(quantity))
    first.refunded_qty += units
    first.store(ctx)
    if amount <= 0:
        return
    new: list[RefundImpact] = []
    for impact in reversed(impacts):
        if sum(row.refund_qty for row in new) < units:
            new.append(impact)
    facts = {"due": before - amount, "recorded": before, "refunded_qty": units}
    adjustment = Adjustment.objects.create(
        target_type=Adjustment.Target.PAYABLE,
        target_id=first.pk,
        payable=first,
        batch_id=first.batch_id,
        adjustment_type=Adjustment.Type.REVERSE,
        cause=Adjustment.Cause.REFUND,
        debit_amount=amount,
        reason=str(Adjustment.Cause.REFUND.label),
        evidence=" ".join(impact.refund_order.after_sale_no for impact in new),
        preview_snapshot=snapshots.freeze(facts, source_version=first.version, now=ctx.now),
        requested_at=ctx.now,
        executed_at=ctx.now,
        status=Adjustment.Status.EXECUTING,
    )
    adjustment.executed_ledger_id = write_correction(
        ctx, first, Kind.REFUND, -amount, adjustment, refunded_qty=units
    ).pk
    adjustment.finish(ctx)
    for impact in new:
        impact.merchant_ledger_adjustment_id = adjustment.pk
    store_all(ctx, new)
