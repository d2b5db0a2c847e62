from django import forms
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.accounts.verification import phones_are_verified, require_verified_phone
from apps.core import errors
from apps.core.approvals.edits import watch
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, id_field, remark_field
from apps.core.display import money
from apps.core.errors import BusinessError
from apps.core.scopes.domains import Domain
from apps.orders.goodwill import DAY, is_past_the_daily_limit, lock_actor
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
    require_verified_phone(ctx.user)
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
    lock_first=lock_actor,
)
def grant_coupon(ctx: Context, coupon: Coupon, *, user: User, reason: str) -> UserCoupon:
    if not user.is_buyer:
        raise errors.invalid(_("Only a buyer can hold a coupon."))
    issued = _issue(ctx, coupon, user, ctx.actor)
    today = UserCoupon.objects.filter(granted_by=ctx.actor, created_at__gt=ctx.now - DAY)
    if ctx.actor and is_past_the_daily_limit(today.values_list("amount", flat=True)):
        concern = _("%(buyer)s would get a coupon of %(amount)s. That is past what one person may give in a day.")
        ctx.ask_second_person(Domain.SHOP, concern, buyer=user, amount=money(coupon.amount))
    ctx.emit("coupon.granted", issued)
    return issued


@watch(Coupon)
def offer_is_agreed(ctx: Context, coupon: Coupon, stored: Coupon | None) -> None:
    """One person may keep a disabled draft, rename an offer or end it."""
    if not coupon.is_active or (stored and coupon.changes().keys() <= {"name"}):
        return
    concern = _("The offer “%(name)s” is %(count)s coupons of %(amount)s. It can cost the platform %(total)s in all.")
    amounts = {"amount": money(coupon.amount), "total": money(coupon.amount * coupon.total_qty)}
    ctx.ask_second_person(Domain.SHOP, concern, name=coupon.name, count=coupon.total_qty, **amounts)
    if coupon.is_public and not phones_are_verified():
        ctx.ask_second_person(
            Domain.SHOP, _("Phones are not verified here, so one person with many accounts can claim them all.")
        )


def give_back_coupon(ctx: Context, group: GroupOrder) -> None:
    if group.coupon_id:
        ctx.lock_row(UserCoupon, group.coupon_id).give_back(ctx)
