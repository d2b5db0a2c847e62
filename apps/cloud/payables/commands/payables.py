"""A payable from its purchase's payment to its statement: charges, disputes and freezes."""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.cloud.payables import ledger
from apps.cloud.payables.adjusting import PayableTarget, request_adjustment
from apps.cloud.payables.adjusting.requests import already_open
from apps.cloud.payables.deductions import note_deductions
from apps.cloud.payables.figures import Sources, without_snapshots
from apps.cloud.payables.forms import ChargeForm, ResolutionForm, agreed_charges
from apps.cloud.payables.models import Adjustment, Charge, Payable
from apps.cloud.payables.queries import POSTING, purchases_without_payable
from apps.cloud.purchases.models import Purchase
from apps.cloud.settlement.freezing import frozen_by_hand
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.figures import Typed, says
from apps.core.commands.forms import ReasonForm
from apps.core.display import money
from apps.core.errors import BusinessError
from apps.core.freezes import lift_freezes, place_freeze
from apps.core.records import bulk
from apps.core.types.money import ZERO, require_money

REVIEW = "payables.review_payable"
Status, Dispute = Payable.Status, Payable.Dispute
STANDING = (*Payable.UNPAID, Status.SETTLED)
DISPUTABLE = (Payable.Kind.SUPPLY, Payable.Kind.RECALL)


@command("SYS_CW_PAYABLE_OPEN", label=_("Open supply payables"), perm=SYSTEM)
def open_payables(ctx: Context, *, ids: Sequence[int]) -> None:
    """Opens each purchase's payable, or brings the one that it has up to date."""
    sources = Sources(ctx.lock(without_snapshots(ids)))
    existing = Payable.objects.filter(cloud_order_item__in=ids, kind=Payable.Kind.SUPPLY)
    if payable_ids := list(existing.values_list("pk", flat=True)):
        ledger.refresh(ctx, payable_ids)
    rows = []
    for pk in purchases_without_payable().filter(pk__in=ids).order_by("pk").values_list("pk", flat=True):
        batch, figures = sources.batch(pk), {"kind": Payable.Kind.SUPPLY.value, **sources.figures(pk)}
        rows.append(
            {
                **figures,
                "merchant_id": batch.merchant_id,
                "supply_id": batch.supply_id,
                "batch_id": batch.pk,
                "cloud_order_item_id": pk,
                "goods": batch.goods[:255],
                "supply_unit_price": batch.supply_unit_price,
                "calculation_snapshot": sources.explain(pk, ctx.now),
                "ledger_status": ledger.status_for(ctx, figures),
                "idempotency_key": f"purchase:{pk}",
            }
        )
    bulk.insert(Payable, rows)
    if unusual := [row["idempotency_key"] for row in rows if row["merchant_charge_amount"] or row["lost_qty"]]:
        note_deductions(list(Payable.objects.filter(idempotency_key__in=unusual).values_list("pk", flat=True)))
    # Not a new version, which would refuse the buyer's next request as stale.
    Purchase.objects.filter(pk__in=ids).update(payable_is_behind=False)


@command("SYS_CW_PAYABLE_REFRESH", label=_("Update supply payables"), perm=SYSTEM)
def refresh_payables(ctx: Context, *, ids: Sequence[int]) -> None:
    ledger.refresh(ctx, ids)


def _follow(ctx: Context, payable: Payable) -> None:
    if payable.status in Payable.UNSTATED:
        ledger.recalculate(ctx, [payable], PayableTarget(payable).sources)
        note_deductions([] if payable.corrects_id else [payable.pk])
    elif payable.changes():
        payable.store(ctx)


def _charge(ctx: Context, payable: Payable, kind: str, amount: Decimal, reason: str) -> Charge:
    """A statement never changes, so the difference to one becomes an adjustment for someone else to review."""
    charge = Charge.objects.create(payable=payable, kind=kind, amount=amount, reason=reason, created_by=ctx.user)
    action = Adjustment.Cause.WRONG if amount > 0 else Adjustment.Type.SUPPLEMENT
    target = PayableTarget(payable)
    if payable.status in STANDING and action in target.plans():
        request_adjustment(ctx, target, action=action, reason=reason, evidence=charge.charge_no, charge=charge)
    return charge


def cancel_charge(ctx: Context, charge: Charge) -> None:
    """For one whose adjustment came to nothing. Left standing, it would ride along with the next adjustment."""
    payable = ctx.lock_row(Payable, charge.payable_id)
    if left := ledger.unapproved(payable):
        payable.charges.create(kind=Charge.Kind.CANCELLED, amount=-left, reason=charge.charge_no, created_by=ctx.user)
    if charge.amount < 0:  # The merchant was told of a waiver, so the dispute needs another answer.
        payable.dispute_status, payable.dispute_answer = Dispute.OPEN, ""
        payable.store(ctx)


def _after_charging(payable: Payable, typed: Typed) -> str:
    due, amount = PayableTarget(payable).due, typed.get("amount")
    if amount is None or amount > due:
        return _("At most %(left)s is left to charge for this purchase.") % {"left": money(due)}
    return _due_changes(due, due - amount)


def _after_waiving(payable: Payable, typed: Typed) -> str:
    target, waived = PayableTarget(payable), typed.get("waived") or ZERO
    if waived > target.charged:
        return _("Only %(charged)s was charged, so no more can be waived.") % {"charged": money(target.charged)}
    return _due_changes(target.due, target.due + waived)


def _due_changes(before: Decimal, after: Decimal) -> str:
    sentence = _("The merchant is due ¥%(before)s for this purchase now, and ¥%(after)s afterwards.")
    return sentence % {"before": money(before), "after": money(after)}


@command(
    "CW_PAYABLE_CHARGE",
    label=_("Record a charge"),
    perm="payables.charge_payable",
    form=ChargeForm,
    hint=_(
        "Only for what the merchant agreed to bear. After its statement, a second person must approve the deduction."
    ),
    states=STANDING,
    when=lambda payable: payable.kind == Payable.Kind.SUPPLY,
    figures=_after_charging,
)
def charge_merchant(ctx: Context, payable: Payable, *, kind: str, amount: Decimal, reason: str) -> Charge:
    if kind not in agreed_charges(payable.supply):
        raise BusinessError("CHARGE_NOT_AGREED", _("The supply's agreed responsibilities leave this to the platform."))
    if require_money(amount) > (left := PayableTarget(payable).due):
        raise errors.invalid(_("At most %(left)s is left to charge for this purchase.") % {"left": left})
    if payable.status not in Payable.UNSTATED and payable.adjustments.filter(status__in=Adjustment.OPEN).exists():
        raise already_open(payable)
    charge = _charge(ctx, payable, kind, amount, reason)
    if payable.status in Payable.UNSTATED and payable.dispute_status != Dispute.OPEN:
        payable.dispute_status = Dispute.NONE  # What the merchant said was about the earlier charges.
    _follow(ctx, payable)
    if not Adjustment.objects.filter(charge=charge).exists():  # Else the merchant is told once that is executed.
        ctx.emit("payable.charged", charge)
    return charge


@command(
    "CW_PAYABLE_ACCEPT",
    label=_("Accept the charges"),
    perm="payables.dispute_payable",
    hint=_("It leaves the charges to check. You can still raise a dispute later."),
    figures=says(_("¥%(merchant_charge_amount)s is deducted, and ¥%(settle_amount)s is paid.")),
    states=Payable.UNSTATED,
    when=lambda payable: payable.merchant_charge_amount > 0 and payable.dispute_status == Dispute.NONE,
    in_bulk=True,
)
def accept_charges(ctx: Context, payable: Payable) -> None:
    payable.dispute_status = Dispute.ACCEPTED
    payable.store(ctx)


@command(
    "CW_PAYABLE_DISPUTE",
    label=_("Raise a dispute"),
    perm="payables.dispute_payable",
    form=ReasonForm,
    hint=_("The platform looks into it and answers. If it is in no statement yet, it waits for that answer."),
    states=STANDING,
    when=lambda payable: payable.kind in DISPUTABLE and payable.dispute_status != Dispute.OPEN,
)
def dispute_payable(ctx: Context, payable: Payable, *, reason: str) -> None:
    payable.dispute_status, payable.dispute_reason, payable.dispute_answer = Dispute.OPEN, reason, ""
    _follow(ctx, payable)
    ctx.emit("payable.disputed", payable, version=payable.version)


@command(
    "CW_PAYABLE_RESOLVE",
    label=_("Decide the dispute"),
    perm=REVIEW,
    form=ResolutionForm,
    hint=_(
        "The merchant sees the answer. After its statement, a second person must approve paying back what is waived."
    ),
    when=lambda payable: payable.dispute_status == Dispute.OPEN,
    figures=_after_waiving,
    usual=True,
)
def resolve_dispute(ctx: Context, payable: Payable, *, reason: str, waived: Decimal | None = None) -> None:
    target = PayableTarget(payable)
    if require_money(waived or ZERO, allow_zero=True) > (charged := target.charged):
        raise errors.invalid(_("Only %(charged)s was charged, so no more can be waived.") % {"charged": charged})
    if waived:
        _charge(ctx, payable, Charge.Kind.WAIVER, -waived, reason)
    payable.dispute_status, payable.dispute_answer = Dispute.WAIVED if waived else Dispute.UPHELD, reason
    _follow(ctx, payable)
    ctx.emit("payable.dispute_decided", payable, version=payable.version)


@command(
    "CW_PAYABLE_FREEZE",
    label=_("Freeze"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("It enters no statement until it is unfrozen."),
    states=Payable.UNSTATED,
    when=lambda payable: not frozen_by_hand(payable),
    danger=True,
)
def freeze_payable(ctx: Context, payable: Payable, *, reason: str) -> None:
    place_freeze(ctx, payable, POSTING, reason=reason)
    _follow(ctx, payable)


@command(
    "CW_PAYABLE_UNFREEZE",
    label=_("Unfreeze"),
    perm=REVIEW,
    form=ReasonForm,
    states=[Status.FROZEN],
    when=frozen_by_hand,
)
def unfreeze_payable(ctx: Context, payable: Payable, *, reason: str) -> None:
    lift_freezes(ctx, target=payable)
    _follow(ctx, payable)
