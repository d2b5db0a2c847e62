"""Products, and SKUs with their opening stock."""

from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import FreightTemplate, Product, Sku, StockFlow
from apps.catalog.models.products import MOST_COST_PER_PRICE
from apps.catalog.stock import adjust
from apps.crmeb.commands import Entry, SkipError, Table, number, saved
from apps.crmeb.people import DELETED

VARIANTS = "store_product_attr_value"


def product(entry: Entry) -> Product:
    if entry.flag("is_del"):
        raise SkipError(DELETED)
    if entry.number("product_type"):
        raise SkipError(_("It is a campaign's copy of another product."))
    merchant_id = entry.parent("merchant", "mer_id")
    is_listed = entry.flag("status") and entry.flag("is_show")
    templates = FreightTemplate.objects.filter(pk=entry.target("shipping_template", "temp_id") or 0)
    template = templates.filter(merchant=merchant_id).first()
    if entry.number("temp_id") and not template:
        is_listed = False
        entry.note(_("Its freight template is missing or another merchant's. It is off sale, or it would ship free."))
    stock = sum(number(variant["stock"]) or 0 for variant in entry.related(VARIANTS))
    if not entry.related(VARIANTS):
        entry.note(_("It has no SKU."))
    elif entry.number("stock") not in (None, stock):
        entry.note(
            _("Its stock is %(own)s and its SKUs' is %(sum)s. The SKUs count."), own=entry.text("stock"), sum=stock
        )
    return saved(
        Product(
            merchant_id=merchant_id,
            name=entry.fitted(Product, "name", "store_name"),
            description=entry.fitted(Product, "description", "store_info"),
            image=entry.fitted(Product, "image", "image"),
            unit_code=entry.fitted(Product, "unit_code", "unit_name") or "件",
            freight_template=template,
            is_listed=is_listed,
        )
    )


def _measure(entry: Entry, column: str) -> Decimal | None:
    value = entry.number(column)
    return value if value and value > 0 else None


def sku(entry: Entry) -> Sku:
    product_id = entry.parent("store_product", "product_id")
    is_own = Product.objects.filter(pk=product_id, merchant__is_platform=True).exists()
    cost, price = _measure(entry, "cost") if is_own else None, entry.number("price") or Decimal()
    if cost and cost > price * MOST_COST_PER_PRICE:
        entry.note(_("Its cost price of %(cost)s is far above its price, and was left out."), cost=cost)
        cost = None
    made = saved(
        Sku(
            product_id=product_id,
            name=entry.fitted(Sku, "name", "sku") or "默认",
            code=entry.fitted(Sku, "code", "bar_code"),
            price=price,
            cost_price=cost,
            weight=_measure(entry, "weight"),
            volume=_measure(entry, "volume"),
        )
    )
    template = made.product.freight_template
    if template and made.measure(template.charge_by) is None:
        entry.note(_("It cannot be ordered until it has the weight or volume that its freight template charges by."))
    stock = int(entry.number("stock") or 0)
    if stock < 0:
        entry.note(_("Its stock is %(stock)s, and was set to 0."), stock=stock)
    elif stock:
        adjust(entry.ctx, made, stock, StockFlow.Type.OPENING)
    return made


PRODUCTS = Table(
    "store_product",
    ("product_id",),
    ("mer_id", "store_name", "temp_id", "status", "is_show"),
    product,
    {VARIANTS: ("product_id", "product_id")},
)
# Not by `value_id`: older versions lack it, and editing a product renews it.
SKUS = Table(VARIANTS, ("product_id", "unique"), ("sku", "stock", "price"), sku, {})
