"""A product whose category asks for a licence, or that once had one approved, is sold only while it has a valid one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from apps.catalog.models import Lot, Material, Product, Sku
from apps.core import clock
from apps.core.commands import Context
from apps.core.display import moment
from apps.core.errors import BusinessError
from apps.core.records import store_all


def licensed_until(required: Sequence[Material], now: datetime) -> datetime | None:
    """The end of the unbroken run of valid licences. It is not after `now` if none is valid."""
    if not required:
        return None
    # A first licence that has yet to begin has not lapsed.
    reach = start = max(now, min(licence.effective_at for licence in required))
    for licence in sorted(required, key=lambda each: each.effective_at):
        if licence.status == Material.Status.APPROVED and licence.effective_at <= reach:
            if licence.expire_at is None:
                return None
            reach = max(reach, licence.expire_at)
    if reach > start:
        return reach
    return max((each.expire_at for each in required if each.expire_at and each.has_run_out(now)), default=now)


def required_of(product_id: int) -> list[Material]:
    return list(Material.objects.filter(product=product_id, is_required=True))


def on_sale_until(product: Product, now: datetime) -> datetime | None:
    required = required_of(product.pk)
    if product.category_needs_licence and not any(licence.effective_at <= now for licence in required):
        return min(product.created_at, now)
    return licensed_until(required, now)


def follow_category(ctx: Context, products: QuerySet[Product]) -> None:
    """After their category, or its rule, has changed."""
    locked = [product.pk for product in ctx.lock(products.filter(is_generated=False))]
    ctx.lock(Sku.objects.filter(product__in=locked))
    for product_id in locked:
        restate(ctx, product_id)


def lock_goods(ctx: Context, product_id: int) -> None:
    """Lots are made under their SKU's lock, so none is made with an outdated copy."""
    ctx.lock_row(Product, product_id)
    ctx.lock(Sku.objects.filter(product=product_id))


def restate(ctx: Context, product_id: int) -> None:
    """After `lock_goods`, and after the licence that changed was stored."""
    product = ctx.lock_row(Product, product_id)
    product.licensed_until = until = on_sale_until(product, ctx.now)
    store_all(ctx, [product])
    # Only a copy, so it makes no new version of a lot.
    Lot.objects.filter(product=product_id).update(licensed_until=until)


def lot_columns(product_id: int) -> dict[str, Any]:
    """For a new lot. It reads afresh, since the product may have been read before its SKU was locked."""
    until = Product.objects.values_list("licensed_until", flat=True).get(pk=product_id)
    return {"product_id": product_id, "licensed_until": until}


def licensed_again(now: datetime) -> QuerySet[Product]:
    """Those whose renewal began only after a gap."""
    valid = Material.in_force(now).filter(product=OuterRef("pk"), is_required=True)
    return Product.objects.filter(Exists(valid), licensed_until__lte=now)


def lapse_notice(product: Product | None) -> str:
    licences = Material.objects.filter(product=product, material_type=Material.Type.LICENCE)
    if (
        renewal := licences.filter(status=Material.Status.APPROVED, effective_at__gt=clock.now())
        .order_by("effective_at")
        .first()
    ):
        message = _("%(product)s is neither sold nor supplied until its renewed licence begins, at %(time)s.")
        return message % {"product": product, "time": moment(renewal.effective_at)}
    if licences.filter(status=Material.Status.PENDING_REVIEW).exists():
        message = _(
            "%(product)s is neither sold nor supplied until its renewed licence, which awaits review, is approved."
        )
        return message % {"product": product}
    if product and product.category_needs_licence and not licences.exists():
        message = _(
            "%(product)s is not on sale yet, because goods in “%(category)s” need a licence. Submit it with"
            " “Submit a material” on the product's page. Sales begin once a reviewer has approved it."
        )
        return message % {"product": product, "category": product.category}
    message = _(
        "%(product)s has no valid licence, so it is neither sold nor supplied. Submit the renewed licence with"
        " “Submit a material” on the product's page. Sales go on once a reviewer has approved it."
    )
    return message % {"product": product}


def require_licence(product: Product, now: datetime) -> None:
    if product.is_unlicensed(now):
        raise BusinessError("LICENCE_LAPSED", lapse_notice(product))
