from functools import cached_property
from typing import Any

import django_filters
from django.db.models import Prefetch, Q, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.attachments import rich_text
from apps.catalog.models import AgricultureProfile, Category, Material, Product, Sku
from apps.catalog.models.categories import in_category
from apps.catalog.paging import ProductPages
from apps.catalog.queries import in_stock, shop_window, with_words
from apps.catalog.shelves import dates_of_next
from apps.core import clock
from apps.core.api.filters import IdFilter
from apps.core.api.serializers import Money, RowSerializer, Units
from apps.core.api.views import PublicViewSet, routes
from apps.core.defaults import BusinessDefaults
from apps.core.search_words import MAX_WORDS, validate_words
from apps.core.types.money import MAX_MONEY
from apps.places import regions

APPROVED = Q(profile__status=AgricultureProfile.Status.APPROVED)
ORDERS = {"newest": ("-pk",), "price": ("price", "-pk"), "-price": ("-price", "-pk")}


class SkuSerializer(RowSerializer):
    stock = Units(source="for_sale", help_text="The units that can be ordered now.")
    keeps_until = serializers.SerializerMethodField(help_text="Of the units that sell next. Empty without a date.")

    class Meta:
        model = Sku
        fields = ("id", "name", "price", "stock", "stock_source", "keeps_until")

    def get_keeps_until(self, sku: Sku) -> str:
        return self._dates.get(sku.pk, "")

    @cached_property
    def _dates(self) -> dict[int, str]:
        """For the whole page at once."""
        shown: Any = self.root.instance
        products: Any = [shown] if isinstance(shown, Product) else shown
        return dates_of_next({sku: 1 for product in products for sku in product.skus.all()}, clock.now())


class AgricultureProfileSerializer(RowSerializer):
    producer = serializers.CharField()
    origin = serializers.CharField()

    class Meta:
        model = AgricultureProfile
        fields = ("source_type", "producer", "origin_code", "origin", "public_description")


class MaterialSerializer(RowSerializer):
    name = serializers.CharField(source="get_material_type_display")

    class Meta:
        model = Material
        fields = ("material_type", "name", "material_no", "issuer", "effective_at", "expire_at")


class ProductSerializer(RowSerializer):
    merchant_name = serializers.CharField(source="merchant.name")
    price = Money(allow_null=True, help_text="The lowest price in stock; null when sold out.")
    consigned = serializers.BooleanField(help_text="Consigned goods cannot share a checkout with others.")
    suspended = serializers.SerializerMethodField(help_text="It is off sale for now, whatever its stock.")
    images = serializers.SerializerMethodField(help_text="The cover first. Resolve each against the API's address.")
    skus = SkuSerializer(many=True)
    max_quantity = serializers.SerializerMethodField(help_text="Of each SKU, in one order.")
    profile = AgricultureProfileSerializer(source="public_profile", allow_null=True)
    materials = MaterialSerializer(source="public_materials", many=True)

    class Meta:
        model = Product
        fields = (
            "id",
            "name",
            "description",
            "image",
            "images",
            "unit_code",
            "merchant",
            "merchant_name",
            "category",
            "is_featured",
            "price",
            "consigned",
            "suspended",
            "max_quantity",
            "skus",
            "profile",
            "materials",
        )

    def get_suspended(self, product: Product) -> bool:
        return product.is_unlicensed(clock.now())

    @extend_schema_field(Units())
    def get_max_quantity(self, product: Product) -> str:
        return str(self._limits.max_line_units)

    @cached_property
    def _limits(self) -> BusinessDefaults:
        return BusinessDefaults.load()

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_images(self, product: Product) -> list[str]:
        # A resale product has only the cover that it took from its source.
        return [image.address for image in product.images.all()] or list(filter(None, [product.image]))


@extend_schema_field(serializers.CharField())
class RichText(serializers.ReadOnlyField):
    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="Sanitised HTML: headings, paragraphs, lists, tables and pictures.", **options)

    def to_representation(self, html: str) -> str:
        return rich_text.for_display(html)


class ProductDetailSerializer(ProductSerializer):
    details = RichText()

    class Meta(ProductSerializer.Meta):
        fields = (*ProductSerializer.Meta.fields, "details")  # type: ignore[assignment]


class SubcategorySerializer(RowSerializer):
    class Meta:
        model = Category
        fields: tuple[str, ...] = ("id", "name", "image")


class CategorySerializer(SubcategorySerializer):
    children = SubcategorySerializer(many=True)

    class Meta(SubcategorySerializer.Meta):
        fields = (*SubcategorySerializer.Meta.fields, "children")


class CategoryViewSet(PublicViewSet):
    """The main categories with their subcategories, in their order of display. The list is not paged."""

    queryset = Category.shown().filter(parent=None).prefetch_related(Prefetch("children", Category.shown()))
    serializer_class = CategorySerializer
    pagination_class = None


def _price(lookup: str) -> django_filters.NumberFilter:
    return django_filters.NumberFilter("price", lookup, min_value=0, max_value=MAX_MONEY, decimal_places=2)


class ProductFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(
        method="search",
        max_length=50,
        validators=[validate_words],
        help_text=f"Up to {MAX_WORDS} words, each in the name, short description, variant, category or merchant.",
    )
    category = IdFilter(method="within", help_text="A main category includes its subcategories.")
    featured = django_filters.BooleanFilter("is_featured")
    merchant = IdFilter("merchant_id")
    consigned = django_filters.BooleanFilter()
    min_price = _price("gte")
    max_price = _price("lte")
    origin = django_filters.CharFilter(method="grown_in", help_text="The code of a province, city or district.")
    ordering = django_filters.ChoiceFilter(method="order", choices=[(name, name) for name in ORDERS])

    def search(self, products: QuerySet, name: str, text: str) -> QuerySet:
        return with_words(products, text)

    def within(self, products: QuerySet, name: str, category_id: int) -> QuerySet:
        return products.filter(in_category(category_id))

    def grown_in(self, products: QuerySet, name: str, code: str) -> QuerySet:
        if code not in regions.names():
            raise serializers.ValidationError({name: [regions.UNKNOWN]})
        return products.filter(APPROVED, profile__origin_code__startswith=code[: 2 * len(regions.lineage(code))])

    def order(self, products: QuerySet, name: str, value: str) -> QuerySet:
        return products.order_by(*ORDERS[value])


class ProductViewSet(PublicViewSet):
    """Goods on sale, in their order of display. The list leaves out what is sold out; a product's own page stays."""

    queryset = Product.objects.none()
    filterset_class = ProductFilter
    pagination_class = ProductPages

    def get_queryset(self) -> Any:
        products = shop_window(clock.now()).order_by("-priority", "-pk")
        return products.defer("details") if self.action == "list" else products

    def filter_queryset(self, queryset: Any) -> Any:
        products = super().filter_queryset(queryset)
        return in_stock(products, clock.now()) if self.action == "list" else products

    def get_serializer_class(self) -> type[ProductSerializer]:
        return ProductSerializer if self.action == "list" else ProductDetailSerializer


urlpatterns = routes({"products": ProductViewSet, "categories": CategoryViewSet})
