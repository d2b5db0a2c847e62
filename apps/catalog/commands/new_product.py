from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.attachments import rich_text
from apps.attachments.uploads import Upload
from apps.catalog import licences, pack_dates
from apps.catalog.commands.examining import examine
from apps.catalog.commands.images import append_images
from apps.catalog.models import Category, FreightTemplate, Product, Sku, StockFlow
from apps.catalog.product_form import MAX_VARIANTS, NewProductForm
from apps.catalog.stock import adjust
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.display import money
from apps.core.history.audit import audited_values, write_audit
from apps.core.records import Versioned
from apps.core.scopes.filter import scoped

ChargeBy = FreightTemplate.ChargeBy
OF_THE_STOCK = ("stock", "expire_at")


@command("PRODUCT_CREATE", label=_("New product"), perm="catalog.add_product", form=NewProductForm)
def create_product(
    ctx: Context,
    *,
    merchant: Merchant,
    name: str,
    unit_code: str,
    variants: Sequence[Mapping[str, Any]],
    pictures: Sequence[Upload] = (),
    freight_template: FreightTemplate | None = None,
    freight: Mapping[str, Any] | None = None,
    category: Category | None = None,
    description: str = "",
    details: str = "",
    is_listed: bool = True,
    shelf_life_days: int | None = None,
    buyer_days: int | None = None,
) -> Product:
    """A variant has a SKU's columns, and its opening `stock` with `expire_at`. `freight` prices a new template."""
    if not 0 < len(variants) <= MAX_VARIANTS:
        raise errors.invalid(_("Fill in from 1 to %(limit)s variants.") % {"limit": MAX_VARIANTS})
    product = Product(merchant=merchant, name=name, unit_code=unit_code, description=description, is_listed=is_listed)
    product.category_id, product.details = category.pk if category else None, rich_text.sanitised(details)
    product.shelf_life_days = shelf_life_days
    if buyer_days is not None:
        product.buyer_days = buyer_days
    product.freight_template = _simple_template(ctx, merchant, **freight) if freight else freight_template
    _add(ctx, product)
    if not scoped(ctx.user, Product.objects.filter(pk=product.pk)).exists():
        raise errors.not_found()
    if category:
        licences.restate(ctx, product.pk)
    names: set[str] = set()
    for variant in variants:
        sku = Sku(product=product, **{column: value for column, value in variant.items() if column not in OF_THE_STOCK})
        if sku.variant_key in names:
            raise errors.invalid(_("Two variants are called “%(name)s”.") % {"name": sku.name})
        names.add(sku.variant_key)
        _add_sku(ctx, sku, variant.get("stock") or 0, variant.get("expire_at"))
    append_images(ctx, product, pictures)
    return product


def _add(ctx: Context, row: Versioned) -> None:
    _require(ctx, f"catalog.add_{row._meta.model_name}")
    examine(ctx, row, None)
    row.save()
    ctx.note_inserted(row)
    if not isinstance(row, Product):  # The runner audits what the command gives back.
        write_audit(ctx, row, {}, audited_values(row))


def _require(ctx: Context, perm: str) -> None:
    if not ctx.user.has_perm(perm):
        raise errors.forbidden()


def _add_sku(ctx: Context, sku: Sku, stock: int, expire_at: datetime | None) -> None:
    template = sku.product.freight_template
    if template and not sku.measure(template.charge_by):
        message = _("The freight of %(sku)s cannot be worked out: its %(measure)s is missing.")
        raise errors.invalid(message % {"sku": sku.name, "measure": template.get_charge_by_display()})
    _add(ctx, sku)
    if stock:
        _require(ctx, "catalog.adjust_stock")
        pack_dates.require_fresh(sku.product, expire_at, ctx.now)
        adjust(ctx, sku, stock, StockFlow.Type.OPENING, expire_at=expire_at)


def _simple_template(
    ctx: Context, merchant: Merchant, *, first_price: Decimal, step_price: Decimal, charge_by: str
) -> FreightTemplate:
    """Even free delivery gets one, because a flash sale ships nothing without. Products with equal prices share it."""
    if not (first_price or step_price):
        charge_by, name = ChargeBy.COUNT, _("Free delivery")
    elif charge_by == ChargeBy.WEIGHT:
        name = _("%(first)s for the first kg, then %(step)s")
    else:
        name = _("%(first)s for the first piece, then %(step)s")
    with translation.override(settings.LANGUAGE_CODE):
        title = str(name) % {"first": money(first_price), "step": money(step_price)}
    terms = {
        "merchant": merchant,
        "name": title,
        "charge_by": charge_by,
        "first": Decimal(1),
        "first_price": first_price,
        "step": Decimal(1),
        "step_price": step_price,
        "delivery_rule": FreightTemplate.Delivery.EVERYWHERE,
    }
    template = FreightTemplate.objects.filter(**terms, rates=None, free_rows=None).first()
    if template is None:
        _add(ctx, template := FreightTemplate(**terms))
    return template
