"""A cart reserves nothing. The buyer's own row is locked, which keeps the limit."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.catalog.models import Sku
from apps.core import errors
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, id_field, units_field
from apps.core.errors import BusinessError
from apps.orders.models import CartLine
from apps.orders.pricing import MAX_LINES, require_for_sale, require_stock, require_within_line_limit


class QuantityForm(CommandForm):
    quantity = units_field(_("Quantity"))


class AddToCartForm(QuantityForm):
    sku_id = id_field(_("product"))


def _require_available(ctx: Context, sku_id: int, quantity: int) -> None:
    skus = list(Sku.objects.filter(pk=sku_id).select_related("product__merchant"))
    require_for_sale(skus, {sku_id: quantity})
    require_within_line_limit(skus, {sku_id: quantity})
    require_stock(skus, {sku_id: quantity}, ctx.now)


def _require_units(quantity: int) -> None:
    if quantity < 1:
        raise errors.invalid(_("The quantity must be at least 1."))


@command(
    "CART_ADD",
    label=_("Add to the cart"),
    perm=BUYER,
    form=AddToCartForm,
    hint=_("Adds to the SKU's line, if the cart has one."),
)
def add_to_cart(ctx: Context, *, sku_id: int, quantity: int) -> CartLine:
    _require_units(quantity)
    cart = {line.sku_id: line for line in CartLine.objects.filter(user=ctx.lock_row(User, ctx.user.pk))}
    if sku_id not in cart and len(cart) >= MAX_LINES:
        raise BusinessError("CART_FULL", _("A cart holds up to %(limit)s lines.") % {"limit": MAX_LINES})
    line = cart.get(sku_id) or CartLine(user=ctx.user, sku_id=sku_id, quantity=0)
    line.quantity += quantity
    _require_available(ctx, sku_id, line.quantity)
    line.store(ctx) if line.pk else line.save()
    return line


@command("CART_SET_QUANTITY", label=_("Change the quantity"), perm=BUYER, form=QuantityForm, parents=("user",))
def set_cart_quantity(ctx: Context, line: CartLine, *, quantity: int) -> None:
    _require_units(quantity)
    if quantity > line.quantity:
        _require_available(ctx, line.sku_id, quantity)
    line.quantity = quantity
    line.store(ctx)


@command("CART_REMOVE", label=_("Remove from the cart"), perm=BUYER)
def remove_from_cart(ctx: Context, *, sku_ids: Sequence[int]) -> int:
    return CartLine.objects.filter(user=ctx.lock_row(User, ctx.user.pk), sku__in=sku_ids).delete()[0]
