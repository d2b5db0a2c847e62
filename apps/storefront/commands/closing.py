"""A buyer closes their account. Orders, bills and payouts stay, under a number that names nobody."""

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts import sign_in
from apps.accounts.models import User
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit
from apps.core.history.models import IdempotencyRecord
from apps.core.records.personal import emptied, personal_tables
from apps.core.types.fields import NextNumber
from apps.fulfillment.models.tracking import Tracking, Waybill
from apps.notifications.models import NotificationLog
from apps.orders.models import Address, CartLine
from apps.storefront.open_business import open_business


class ClosingForm(CommandForm):
    password = forms.CharField(
        label=_("Password"), required=False, strip=False, max_length=128, help_text=_("If the account has one.")
    )


def _erase_records(user: User) -> None:
    unsent = NotificationLog.objects.filter(receiver=user).exclude(status=NotificationLog.Status.SUCCEEDED)
    unsent.update(status=NotificationLog.Status.CANCELLED, next_retry_at=None, lease_owner="", lease_until=None)
    for model in personal_tables():
        model._base_manager.filter(**{model.scope.owner: user.pk}).update(**emptied(model))
    own = Tracking.objects.filter(package__fulfillment__user=user).values_list("waybill", flat=True)
    Waybill.objects.filter(pk__in=list(own)).update(phone_tail="", history=[])
    for model in (Address, CartLine):
        model.objects.filter(user=user).delete()
    # They keep each reply, for a request that is sent again.
    IdempotencyRecord.objects.filter(actor_id=user.pk).delete()


def erase(ctx: Context, user: User) -> None:
    """The account is locked."""
    _erase_records(user)
    user.wechat_identities.all().delete()
    sign_in.revoke_tokens(user)
    sign_in.lift_lockout(user)
    for name, nothing in emptied(User).items():
        setattr(user, name, nothing)
    user.username, user.is_active, user.closed_at = NextNumber("closed")().lower(), False, ctx.now
    user.set_unusable_password()
    user.save()
    write_audit(ctx, user, {"closed_at": None}, {"closed_at": ctx.now})


@command("ACCOUNT_CLOSE", label=_("Close the account"), perm=BUYER, form=ClosingForm, in_admin=False)
def close_account(ctx: Context, *, password: str = "") -> None:
    # Accounts that were joined into it still have their names.
    accounts = ctx.lock(User.objects.filter(Q(pk=ctx.user.pk) | Q(joined_into=ctx.user.pk)))
    user = next(account for account in accounts if account.pk == ctx.user.pk)
    if user.has_usable_password() and not user.check_password(password):
        raise BusinessError("WRONG_PASSWORD", _("The password is not correct."), status=400)
    if obstacles := open_business(sign_in.enabled(user), ctx.now):
        message = " ".join([str(_("The account cannot be closed yet.")), *(each.message for each in obstacles)])
        raise BusinessError("ACCOUNT_IN_USE", message, details=[each._asdict() for each in obstacles])
    for account in accounts:
        erase(ctx, account)
