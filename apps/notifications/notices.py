"""The notices of the apps that come before this one."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.commands.emails import ASKED
from apps.accounts.models import AccountReset, User
from apps.core import phones
from apps.core.approvals.models import REVIEW, Approval
from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience


def _about(approval: Approval) -> dict[str, object]:
    return {"approval_no": approval.approval_no, "what": phones.mask(approval.sentences[0])}


@notice(
    "approval.requested",
    Audience.STAFF,
    _("A request awaits your confirmation"),
    _("Request {approval_no} needs a second person. {what}"),
)
def to_confirm(ctx: Context, approval: Approval, payload: dict[str, Any]) -> Letters:
    for user_id in platform_staff(REVIEW, approval):
        if user_id != approval.requested_by_id:
            yield Letter(user_id, approval, _about(approval))


@notice(
    "approval.decided",
    Audience.STAFF,
    _("Your request was decided"),
    _("Request {approval_no}: {outcome}. {remark} Open it to see the result. It said: {what}"),
)
def decided(ctx: Context, approval: Approval, payload: dict[str, Any]) -> Letters:
    values = {**_about(approval), "outcome": approval.get_status_display(), "remark": approval.review_remark}
    yield Letter(approval.requested_by_id, approval, values)


@notice(
    "account.reset",
    Audience.ANYONE,
    _("Your account's sign-in details were changed"),
    _(
        "This was reset or changed on your account: {what}. Its balance cannot be spent or withdrawn until at least"
        " {until}. If you did not ask for this, contact us at once."
    ),
    protective=True,
    urgent=True,
)
def was_reset(ctx: Context, reset: AccountReset, payload: dict[str, Any]) -> Letters:
    values = {"what": reset.get_kind_display(), "until": reset.holds_until}
    yield Letter(reset.user_id, reset, values, **{way: old for way, old in payload.items() if old})


@notice(
    ASKED,
    Audience.ANYONE,
    _("Confirm your email address"),
    _("This address was given for an account with us. If it is yours, open the link in the email that was sent there."),
    protective=True,
)
def to_be_confirmed(ctx: Context, user: User, payload: dict[str, Any]) -> Letters:
    yield Letter(user.pk, user, {}, occasion=payload["at"], email=payload["email"], confirm_at=payload["origin"])
