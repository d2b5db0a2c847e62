from decimal import Decimal

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core import errors
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import CommandForm, ReasonForm, RemarkForm, like, remark_field
from apps.core.errors import BusinessError
from apps.core.scopes.filter import require_whole_domain
from apps.core.types.money import require_money
from apps.core.types.text import compact
from apps.wallets.balances import Movement, book
from apps.wallets.models import Bill, TopUp


class TopUpForm(CommandForm):
    user = forms.ModelChoiceField(User.objects.filter(kind=User.Kind.BUYER, is_active=True), label=_("Buyer"))
    amount = like(TopUp, "amount")
    reference = like(TopUp, "reference", help_text=_("Each reference can be credited once."))
    remark = remark_field()


@command(
    "WALLET_TOP_UP_REQUEST",
    label=_("Request a top-up"),
    perm="wallets.request_topup",
    form=TopUpForm,
    hint=_("The wallet is credited when a second person approves."),
    figures=says(_("Once approved, ¥%(amount)s goes into the balance of %(user)s.")),
)
def request_top_up(ctx: Context, *, user: User, amount: Decimal, reference: str, remark: str = "") -> TopUp:
    require_whole_domain(ctx.user, "finance")
    if not user.is_buyer:
        raise errors.invalid(_("Only a buyer's wallet can be topped up."))
    top_up = TopUp(user=user, amount=require_money(amount), reference=reference, remark=remark, requested_by=ctx.user)
    top_up.live_reference = compact(reference).upper()[:64]
    message = _("Reference %(reference)s is already used by another top-up.") % {"reference": reference}
    with errors.unless_taken(BusinessError("DUPLICATE_REFERENCE", message)):
        top_up.save()
    return top_up


@command(
    "WALLET_TOP_UP_APPROVE",
    label=_("Approve"),
    perm="wallets.review_topup",
    form=RemarkForm,
    hint=_("Check that the money has arrived. The wallet is credited at once."),
    states=TopUp.approve.sources,
    in_bulk=True,
    figures=says(_("¥%(amount)s goes into the balance of %(user)s.")),
    usual=True,
)
def approve_top_up(ctx: Context, top_up: TopUp, *, remark: str = "") -> None:
    require_second_person(ctx, top_up.requested_by_id)
    movement = Movement(top_up.user_id, top_up.amount, Bill.Type.TOP_UP, top_up.top_up_no, f"top_up:{top_up.pk}")
    top_up.bill_id = book(ctx, movement).bill_id
    top_up.reviewed_by, top_up.reviewed_at, top_up.review_remark = ctx.user, ctx.now, remark
    top_up.approve(ctx)
    ctx.emit("top_up.credited", top_up)


@command(
    "WALLET_TOP_UP_REJECT",
    label=_("Reject"),
    perm="wallets.review_topup",
    form=ReasonForm,
    states=TopUp.reject.sources,
    danger=True,
    figures=says(_("%(user)s does not get the ¥%(amount)s.")),
    rare=False,
)
def reject_top_up(ctx: Context, top_up: TopUp, *, reason: str) -> None:
    top_up.reviewed_by, top_up.reviewed_at, top_up.review_remark = ctx.user, ctx.now, reason
    top_up.live_reference = None
    top_up.reject(ctx)
