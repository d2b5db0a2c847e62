from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core import errors
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.core.types.money import require_money
from apps.orders.models import Order
from apps.support.forms import GoodwillForm, NoteForm
from apps.support.models import BuyerNote, GoodwillCredit
from apps.wallets.balances import Movement, book
from apps.wallets.models import Bill

REVIEW = "console.review_goodwill"


@command(
    "SUPPORT_NOTE_ADD",
    label=_("Write a note"),
    perm="console.write_buyernote",
    form=NoteForm,
    hint=_("For colleagues: the buyer does not see it. It cannot be changed afterwards."),
    when=lambda user: user.is_buyer,
    domain="shop",
)
def add_note(ctx: Context, user: User, *, text: str) -> BuyerNote:
    return BuyerNote.objects.create(user=user, text=text, author=ctx.user, created_at=ctx.now)


@command(
    "GOODWILL_REQUEST",
    label=_("Request a goodwill credit"),
    perm="console.request_goodwill",
    form=GoodwillForm,
    hint=_("The platform pays it into the buyer's balance when a second person approves."),
    when=lambda user: user.is_buyer and user.is_active,
    domain="shop",
    figures=says(_("Once approved, ¥%(amount)s goes into this buyer's balance.")),
)
def request_goodwill(
    ctx: Context, user: User, *, amount: Decimal, reason: str, order: Order | None = None
) -> GoodwillCredit:
    if require_money(amount) > GoodwillCredit.LIMIT:
        raise errors.invalid(_("A goodwill credit is at most ¥%(limit)s.") % {"limit": GoodwillCredit.LIMIT})
    if order and order.user_id != user.pk:
        raise errors.invalid(_("That order is another buyer's."))
    # The account's lock makes this hold when two colleagues answer the same complaint.
    if waiting := user.goodwill_credits.filter(status=GoodwillCredit.Status.PENDING_REVIEW).first():
        message = _("Goodwill credit %(number)s for this buyer is still awaiting review.") % {"number": waiting}
        raise BusinessError("GOODWILL_PENDING", message)
    return GoodwillCredit.objects.create(user=user, order=order, amount=amount, reason=reason, requested_by=ctx.user)


@command(
    "GOODWILL_APPROVE",
    label=_("Approve"),
    perm=REVIEW,
    form=RemarkForm,
    hint=_("The buyer's balance is credited at once, and they can spend or withdraw it."),
    states=GoodwillCredit.approve.sources,
    domain="finance",
    figures=says(_("¥%(amount)s goes into the balance of %(user)s.")),
    usual=True,
)
def approve_goodwill(ctx: Context, credit: GoodwillCredit, *, remark: str = "") -> None:
    require_second_person(ctx, credit.requested_by_id)
    movement = Movement(credit.user_id, credit.amount, Bill.Type.GOODWILL, credit.credit_no, f"goodwill:{credit.pk}")
    credit.bill_id = book(ctx, movement).bill_id
    credit.reviewed_by, credit.reviewed_at, credit.review_remark = ctx.user, ctx.now, remark
    credit.approve(ctx)
    ctx.emit("goodwill.credited", credit)


@command(
    "GOODWILL_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    states=GoodwillCredit.reject.sources,
    domain="finance",
    danger=True,
    figures=says(_("%(user)s does not get the ¥%(amount)s.")),
    rare=False,
)
def reject_goodwill(ctx: Context, credit: GoodwillCredit, *, reason: str) -> None:
    credit.reviewed_by, credit.reviewed_at, credit.review_remark = ctx.user, ctx.now, reason
    credit.reject(ctx)
    ctx.emit("goodwill.rejected", credit)
