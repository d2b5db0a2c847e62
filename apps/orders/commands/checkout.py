from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.core.commands import BUYER, Context, command
from apps.core.errors import BusinessError
from apps.core.platform import Platform
from apps.core.types import snapshots
from apps.orders.creation import bind, create_orders
from apps.orders.models import GroupOrder, OrderLine
from apps.orders.policies import POLICIES, SOLD_AS


@command("ORDER_CREATE", label=_("Place order"), perm=BUYER)
def place_order(
    ctx: Context,
    *,
    lines: Sequence[Mapping[str, int]],
    address: Mapping[str, str],
    expected_amount: Decimal | None = None,
) -> GroupOrder:
    wanted: Counter[int] = Counter()
    for entry in lines:
        wanted[entry["sku_id"]] += entry["quantity"]
    skus = ctx.lock(Sku.objects.filter(pk__in=wanted))
    business_type = _business_type(skus, wanted)
    _require_stock(skus, wanted)

    order_lines = [
        OrderLine(
            sku=sku,
            sku_snapshot=snapshots.freeze(sku.describe(), source_version=sku.version, now=ctx.now),
            quantity=wanted[sku.pk],
            unit_price=sku.price,
        )
        for sku in skus
    ]
    defaults = Platform.load()
    group = create_orders(
        ctx,
        business_type,
        [(line.sku.product.merchant_id, line) for line in order_lines],
        ctx.now + timedelta(minutes=defaults.unpaid_order_minutes),
        receiver_name=address["name"],
        receiver_phone=address["phone"],
        receiver_address=address["detail"],
        auto_receipt_days=defaults.auto_receipt_days,
    )
    if expected_amount not in (None, group.pay_amount):
        raise BusinessError("PRICE_CHANGED", _("The total is now %(amount)s.") % {"amount": group.pay_amount})
    reserve = POLICIES[business_type].reserve
    assert reserve
    for line, aggregate in zip(order_lines, reserve(ctx, order_lines), strict=True):
        bind(line, aggregate)
    return group


def _business_type(skus: Sequence[Sku], wanted: Mapping[int, int]) -> str:
    for_sale = {sku.pk: SOLD_AS[sku.stock_source] for sku in skus if sku.stock_source in SOLD_AS and sku.is_enabled}
    if others := sorted(wanted.keys() - for_sale.keys()):
        message = _("These SKUs are not for sale: %(ids)s.") % {"ids": ", ".join(map(str, others))}
        raise BusinessError("NOT_FOR_SALE", message, details={"sku_ids": others})
    (business_type,) = set(for_sale.values())
    return business_type


def _require_stock(skus: Sequence[Sku], wanted: Mapping[int, int]) -> None:
    """Names every shortage at once."""
    if short := [sku for sku in skus if sku.stock < wanted[sku.pk]]:
        template = _("%(sku)s has %(stock)s in stock, but %(needed)s are needed.")
        message = " ".join(template % {"sku": sku, "stock": sku.stock, "needed": wanted[sku.pk]} for sku in short)
        details = [{"sku_id": sku.pk, "available": str(sku.stock)} for sku in short]
        raise BusinessError("INSUFFICIENT_STOCK", message, details=details)
