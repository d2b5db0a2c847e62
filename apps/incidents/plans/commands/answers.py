"""The buyer's answer to a remedy, or the lack of one."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.commands.forms import RemarkForm
from apps.core.errors import BusinessError
from apps.incidents.models.plans import Remedy
from apps.incidents.plans.progress import follow, start
from apps.incidents.plans.reservations import free_assets

ASKED: dict[str, Any] = {"states": Remedy.start.sources, "parents": ("incident",)}


def _require_in_time(ctx: Context, remedy: Remedy) -> None:
    if remedy.answer_due_at and ctx.now >= remedy.answer_due_at:
        raise BusinessError("ANSWER_TOO_LATE", _("The time to answer has passed."))


@command("REMEDY_ACCEPT", label=_("Accept the offer"), perm=BUYER, **ASKED)
def accept_remedy(ctx: Context, remedy: Remedy) -> None:
    _require_in_time(ctx, remedy)
    start(ctx, remedy, Remedy.Answer.ACCEPTED)


@command(
    "REMEDY_DECLINE",
    label=_("Decline the offer"),
    perm=BUYER,
    form=RemarkForm,
    hint=_("Staff then make another offer."),
    **ASKED,
)
def decline_remedy(ctx: Context, remedy: Remedy, *, remark: str = "") -> None:
    _require_in_time(ctx, remedy)
    remedy.answer, remedy.answered_at, remedy.buyer_remark = Remedy.Answer.DECLINED, ctx.now, remark
    remedy.decline(ctx)
    follow(ctx, remedy.incident)
    free_assets(ctx, [remedy])
    ctx.emit("remedy.declined", remedy)


@command(
    "REMEDY_INSIST",
    label=_("Insist on a refund"),
    perm=BUYER,
    hint=_("For an order that has had less than its guaranteed minimum."),
    **ASKED,
)
def insist_on_refund(ctx: Context, remedy: Remedy) -> None:
    _require_in_time(ctx, remedy)
    if not remedy.may_insist:
        message = _("A refund can be insisted on only below the guaranteed minimum. You may decline this offer.")
        raise BusinessError("MINIMUM_REACHED", message)
    start(ctx, remedy, Remedy.Answer.REFUND)


@command("SYS_REMEDY_TIMEOUT", label=_("Settle offers that got no answer"), perm=SYSTEM, **ASKED)
def time_out_remedy(ctx: Context, remedy: Remedy) -> None:
    if remedy.answer_due_at is None or ctx.now < remedy.answer_due_at:
        raise errors.illegal_state(remedy)
    start(ctx, remedy, Remedy.Answer.TIMED_OUT)
