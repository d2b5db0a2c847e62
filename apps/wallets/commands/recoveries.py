"""Finishes postings that wait: after a failure, or behind a debit that the balance could not cover."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.core.commands import SYSTEM, Context, command, require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.records import store_all
from apps.core.types.money import MAX_MONEY, ZERO
from apps.wallets.models import Direction, FinancialPosting, Recovery
from apps.wallets.postings import POSTING_SOURCES, Posted, lock_wallet, try_again

REVIEW = "wallets.review_write_off"
PUT_OFF_BY = timedelta(minutes=1)


def _lock_sources(ctx: Context, postings: Sequence[FinancialPosting]) -> set[int]:
    """Gives the ids of the postings whose sources are not frozen."""
    free: set[int] = set()
    for source_type in FinancialPosting.Source.values:
        own = {row.source_id: row.pk for row in postings if row.source_type == source_type}
        source = POSTING_SOURCES.get(source_type)
        source_ids = source.lock_postable(ctx, own) if own and source else own
        free.update(own[source_id] for source_id in source_ids)
    return free


def _tell_sources(ctx: Context, postings: Sequence[FinancialPosting]) -> None:
    for source_type, source in POSTING_SOURCES.items():
        own = [row for row in postings if row.source_type == source_type]
        if own:
            source.note_results(ctx, {row.source_id: Posted(row.pk, row.crm_bill_id, row.status) for row in own})


@command("SYS_POSTING_RESUME", label=_("Finish waiting postings"), perm=SYSTEM)
def resume_postings(ctx: Context, *, account: str, target_id: int) -> None:
    """An account's held credits and its debits post together, or not at all."""
    waiting = FinancialPosting.objects.filter(
        target_account_type=account, target_id=target_id, status__in=FinancialPosting.WAITING
    )
    seen = list(waiting)
    recoveries = ctx.lock(Recovery.objects.filter(posting__in=[row.pk for row in seen], status__in=Recovery.OPEN))
    free = _lock_sources(ctx, seen)
    postings = ctx.lock(waiting.filter(pk__in=[row.pk for row in seen]))
    wallet = lock_wallet(ctx, account, target_id)

    credits = [row for row in postings if row.pk in free and row.direction == Direction.CREDIT]
    debits = [row for row in postings if row.pk in free and row.direction == Direction.DEBIT]
    cover = wallet.balance + sum((row.amount for row in credits), ZERO)
    if wallet.owed and sum(row.amount for row in debits) == wallet.owed <= cover <= MAX_MONEY:
        wallet.owed = ZERO
        for recovery in recoveries:
            recovery.ended_at = ctx.now
            recovery.recover(ctx)
            ctx.emit("recovery.ended", recovery)
    tried = [] if wallet.owed else [*credits, *debits]
    try_again(ctx, account, tried)
    _tell_sources(ctx, tried)
    for row in set(postings) - set(tried):
        row.next_retry_at = ctx.now + PUT_OFF_BY
    store_all(ctx, postings)


@command(
    "WALLET_WRITE_OFF_REQUEST",
    label=_("Ask to write off"),
    perm="wallets.request_write_off",
    form=ReasonForm,
    hint=_("The platform gives up this money if a second person agrees. Recovery goes on until then."),
    states=Recovery.ask_write_off.sources,
    figures=says(_("The platform gives up the ¥%(amount)s that %(owner)s owes.")),
)
def request_write_off(ctx: Context, recovery: Recovery, *, reason: str) -> None:
    recovery.requested_by, recovery.write_off_reason = ctx.user, reason
    recovery.ask_write_off(ctx)


@command(
    "WALLET_WRITE_OFF_APPROVE",
    label=_("Write off the debt"),
    perm=REVIEW,
    form=RemarkForm,
    hint=_("The platform bears the loss, and what was held back is paid out. It cannot be undone."),
    states=Recovery.write_off.sources,
    danger=True,
    figures=says(_("The platform gives up the ¥%(amount)s that %(owner)s owes.")),
    rare=False,
)
def approve_write_off(ctx: Context, recovery: Recovery, *, remark: str = "") -> None:
    require_second_person(ctx, recovery.requested_by_id)
    _lock_sources(ctx, [recovery.posting])
    debit = ctx.lock_row(FinancialPosting, recovery.posting_id)
    wallet = lock_wallet(ctx, debit.target_account_type, debit.target_id)
    wallet.owed -= recovery.amount
    wallet.store(ctx)
    debit.next_retry_at = None
    debit.void(ctx)
    _tell_sources(ctx, [debit])
    recovery.reviewed_by, recovery.ended_at = ctx.user, ctx.now
    recovery.write_off(ctx)
    ctx.emit("recovery.ended", recovery)


@command(
    "WALLET_WRITE_OFF_REJECT",
    label=_("Go on recovering"),
    perm=REVIEW,
    form=ReasonForm,
    states=Recovery.keep.sources,
    figures=says(_("%(owner)s still owes ¥%(amount)s.")),
)
def reject_write_off(ctx: Context, recovery: Recovery, *, reason: str) -> None:
    recovery.keep(ctx)
