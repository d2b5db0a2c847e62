from django import forms
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core import errors
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, id_field, remark_field
from apps.core.errors import BusinessError
from apps.orders.models import Coupon, GroupOrder, UserCoupon

TERMS = ("name", "amount", "min_spend", "valid_from", "valid_to")


class ClaimForm(CommandForm):
    offer_id = id_field(_("Coupon offer"))


class GrantForm(CommandForm):
    user = forms.ModelChoiceField(User.objects.filter(kind=User.Kind.BUYER, is_active=True), label=_("Buyer"))
    reason = remark_field(_("Reason"), required=True)


def _issue(ctx: Context, coupon: Coupon, user: User, granted_by: User | None = None) -> UserCoupon:
    if ctx.now >= coupon.valid_to:
        raise BusinessError("COUPON_EXPIRED", _("This coupon has expired."))
    if coupon.issued.filter(user=user).count() >= coupon.per_user_limit:
        message = _("The limit of this coupon is %(limit)s per buyer.") % {"limit": coupon.per_user_limit}
        raise BusinessError("COUPON_LIMIT_REACHED", message)
    serial = coupon.issued.aggregate(last=Max("serial", default=0))["last"] + 1
    if serial > coupon.total_qty:
        raise BusinessError("COUPONS_GONE", _("All of these coupons have been issued."))
    terms = {name: getattr(coupon, name) for name in TERMS}
    return UserCoupon.objects.create(coupon=coupon, serial=serial, user=user, granted_by=granted_by, **terms)


@command("COUPON_CLAIM", label=_("Claim a coupon"), perm=BUYER, form=ClaimForm)
def claim_coupon(ctx: Context, *, offer_id: int) -> UserCoupon:
    offers = ctx.lock(Coupon.claimable(ctx.now).filter(pk=offer_id))
    if not offers:
        raise BusinessError("COUPON_NOT_OFFERED", _("This coupon is not on offer."), status=404)
    return _issue(ctx, offers[0], ctx.user)


@command(
    "COUPON_GRANT",
    label=_("Grant to a buyer"),
    perm="orders.grant_coupon",
    form=GrantForm,
    when=lambda coupon: coupon.is_active,
)
def grant_coupon(ctx: Context, coupon: Coupon, *, user: User, reason: str) -> UserCoupon:
    if not user.is_buyer:
        raise errors.invalid(_("Only a buyer can hold a coupon."))
    issued = _issue(ctx, coupon, user, ctx.actor)
    ctx.emit("coupon.granted", issued)
    return issued


def give_back_coupon(ctx: Context, group: GroupOrder) -> None:
    if group.coupon_id:
        ctx.lock_row(UserCoupon, group.coupon_id).give_back(ctx)
