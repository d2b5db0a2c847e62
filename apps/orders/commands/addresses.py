"""A buyer's address book. The buyer's own row is locked, which keeps one default and the limit."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import User
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, like
from apps.core.errors import BusinessError
from apps.core.records import store_all
from apps.orders.models import Address
from apps.orders.pricing import checked

MAX_ADDRESSES = 20


class AddressForm(CommandForm):
    name = like(Address, "name")
    phone = like(Address, "phone")
    province_code = like(Address, "province_code", label=pgettext_lazy("shop", "Province"))
    city_code = like(Address, "city_code", label=pgettext_lazy("shop", "City"))
    district_code = like(Address, "district_code", label=_("District"))
    detail = like(Address, "detail")
    is_default = like(Address, "is_default")

    def prepare(self) -> None:
        self.initial["phone"] = self.target and self.target.phone


def _make_default(ctx: Context, address: Address) -> None:
    others = ctx.lock(Address.objects.filter(user=address.user_id, is_default=True).exclude(pk=address.pk))
    for other in others:
        other.is_default = False
    store_all(ctx, others)
    address.is_default = True


@command("ADDRESS_ADD", label=_("Add an address"), perm=BUYER, form=AddressForm)
def add_address(ctx: Context, *, is_default: bool = False, **fields: Any) -> Address:
    address = checked(Address(user=ctx.lock_row(User, ctx.user.pk), **fields))
    saved = Address.objects.filter(user=ctx.user).count()
    if saved >= MAX_ADDRESSES:
        message = _("You can keep up to %(limit)s addresses. Remove one first.") % {"limit": MAX_ADDRESSES}
        raise BusinessError("TOO_MANY_ADDRESSES", message)
    if is_default or not saved:
        _make_default(ctx, address)
    address.save()
    return address


@command(
    "ADDRESS_EDIT",
    label=_("Edit an address"),
    perm=BUYER,
    form=AddressForm,
    hint=_("Orders already placed keep their address. The default changes when another address becomes it."),
    parents=("user",),
)
def edit_address(ctx: Context, address: Address, *, is_default: bool = False, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(address, name, value)
    if is_default:
        _make_default(ctx, address)
    checked(address).store(ctx)


@command("ADDRESS_REMOVE", label=_("Remove addresses"), perm=BUYER)
def remove_addresses(ctx: Context, *, ids: Sequence[int]) -> int:
    book = Address.objects.filter(user=ctx.lock_row(User, ctx.user.pk))
    removed = book.filter(pk__in=ids).delete()[0]
    heir = book.order_by("-is_default", "-pk").first()
    if heir and not heir.is_default:
        heir.is_default = True
        heir.store(ctx)
    return removed
