from django.db.models import Prefetch

from apps.catalog.models import Product, Sku
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import PublicViewSet, routes

ON_SALE = Sku.enabled().filter(stock_source=Sku.StockSource.CLOUD_ONLY)


class SkuSerializer(RowSerializer):
    class Meta:
        model = Sku
        fields = ("id", "name", "price", "stock")


class ProductSerializer(RowSerializer):
    skus = SkuSerializer(many=True, read_only=True)

    class Meta:
        model = Product
        fields = ("id", "name", "description", "image", "unit_code", "skus")


class ProductViewSet(PublicViewSet):
    """Consigned goods that are in stock for resale."""

    queryset = (
        Product.objects.filter(pk__in=ON_SALE.filter(stock__gt=0).values("product"))
        .prefetch_related(Prefetch("skus", ON_SALE.order_by("pk")))
        .order_by("-pk")
    )
    serializer_class = ProductSerializer


urlpatterns = routes({"products": ProductViewSet})
