from django.utils.translation import gettext_lazy as _

from apps.core.approvals.filing import unpack
from apps.core.approvals.models import REVIEW, Approval
from apps.core.commands import COMMANDS, Context, command, require_second_person
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError, forbidden


def _own(user: object, approval: Approval) -> bool:
    return approval.requested_by == user


def _note_review(ctx: Context, approval: Approval) -> None:
    require_second_person(ctx, approval.requested_by_id)
    approval.reviewed_by, approval.reviewed_at, approval.review_remark = ctx.user, ctx.now, ctx.reason
    approval.live_key = None
    ctx.emit("approval.decided", approval)


@command(
    "APPROVAL_CONFIRM",
    label=_("Confirm and carry out"),
    perm=REVIEW,
    form=RemarkForm,
    hint=_("It is done at once, in the name of whoever asked for it."),
    states=Approval.confirm.sources,
    hidden_from=_own,
    in_bulk=True,
    usual=True,
)
def confirm(ctx: Context, approval: Approval, *, remark: str = "") -> None:
    _note_review(ctx, approval)
    asked = COMMANDS[approval.operation_code]
    # As its maker, so that their permission and scope are asked again.
    maker = Context(approval.requested_by, ctx.now, source=ctx.source, trace_id=ctx.trace_id, approval=approval)
    try:
        asked.run(maker, approval.target if asked.target_model else None, unpack(approval.inputs))
    except BusinessError as refusal:
        if refusal.code not in ("PERMISSION_DENIED", "NOT_FOUND"):
            raise
        message = _("%(person)s may no longer do this. Reject the request.") % {"person": approval.requested_by}
        raise BusinessError("APPROVAL_OUTDATED", message) from None
    approval.confirm(ctx)


@command(
    "APPROVAL_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("Nothing is changed. Whoever asked for it reads the reason."),
    states=Approval.reject.sources,
    hidden_from=_own,
    danger=True,
    rare=False,
)
def reject(ctx: Context, approval: Approval, *, reason: str) -> None:
    _note_review(ctx, approval)
    approval.reject(ctx)


@command(
    "APPROVAL_CANCEL",
    label=_("Withdraw the request"),
    perm="core.view_approval",
    states=Approval.cancel.sources,
    hidden_from=lambda user, approval: not _own(user, approval),
)
def cancel(ctx: Context, approval: Approval) -> None:
    if not _own(ctx.user, approval):
        raise forbidden()
    approval.live_key = None
    approval.cancel(ctx)
