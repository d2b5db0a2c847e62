from datetime import datetime

from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils.translation import gettext as _

from apps.accounts.models import Merchant
from apps.catalog.licences import require_licence
from apps.catalog.lots import with_units_for_sale
from apps.catalog.models import AgricultureProfile, Category, Material, Product, ProductImage, Sku
from apps.core.errors import BusinessError


def _skus(now: datetime) -> QuerySet:
    return with_units_for_sale(Sku.objects.filter(is_active=True), now)


def _to_be_had(now: datetime) -> QuerySet:
    return _skus(now).filter(product=OuterRef("pk"), stock__gt=0).filter(for_sale__gt=0)


def _any(rows: QuerySet) -> Q:
    """Not EXISTS, nor a join. From those the database may start, and work out every product to sort out one page."""
    return Q(IsNull(Subquery(rows.values("pk")[:1]), False))


def shop_window(now: datetime) -> QuerySet:
    """Products on sale, with all that buyers may see of them. `price` is the lowest that can be bought now."""
    own = Sku.objects.filter(is_active=True, product=OuterRef("pk"))
    seller = Merchant.objects.filter(is_active=True, pk=OuterRef("merchant"))
    approved = AgricultureProfile.objects.filter(status=AgricultureProfile.Status.APPROVED).select_related("farm")
    return (
        Product.objects.filter(is_active=True, is_listed=True)
        .filter(_any(seller), _any(own))
        .annotate(
            price=Subquery(_to_be_had(now).order_by("price").values("price")[:1]),
            consigned=_any(own.filter(stock_source=Sku.StockSource.CLOUD_ONLY)),
        )
        .prefetch_related(
            "merchant",
            Prefetch("skus", _skus(now).order_by("pk")),
            Prefetch("images", ProductImage.shown()),
            Prefetch("profile", approved, to_attr="public_profile"),
            Prefetch("materials", Material.in_force(now).order_by("pk"), to_attr="public_materials"),
        )
    )


def in_stock(products: QuerySet, now: datetime) -> QuerySet:
    """The dearest condition, so it should come last."""
    return products.filter(_any(_to_be_had(now)))


def with_words(products: QuerySet, text: str) -> QuerySet:
    """Each word is looked for in the product's own row first, and in its variants only if all else fails."""
    for word in dict.fromkeys(text.split()):
        sellers = Merchant.objects.filter(name__icontains=word).values("pk")
        kinds = Category.shown().filter(Q(name__icontains=word) | Q(parent__name__icontains=word)).values("pk")
        variant = Sku.objects.filter(product=OuterRef("pk"), is_active=True, name__icontains=word)
        named = Q(name__icontains=word) | Q(description__icontains=word) | Q(merchant__in=sellers)
        products = products.filter(named | Q(category__in=kinds) | _any(variant))
    return products


def require_supply_eligibility(product: Product, now: datetime) -> None:
    """Only a lapsed licence or a reviewer's verdict bars a product. Otherwise the supply's own audit decides."""
    require_licence(product, now)
    if AgricultureProfile.objects.filter(product=product, supply_eligible=False).exists():
        message = _("%(product)s may not be supplied: see its agriculture profile.") % {"product": product}
        raise BusinessError("SUPPLY_NOT_ELIGIBLE", message)
