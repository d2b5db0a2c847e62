from datetime import datetime

from django.db.models import Q, QuerySet

from apps.catalog.queries import in_stock, shop_window
from apps.cloud.activities.queries import visible_activities
from apps.farm.rights.models import Plan
from apps.storefront.models import Banner

BANNERS_SHOWN = 8


def live_banners(now: datetime) -> QuerySet[Banner]:
    """Only those that lead to something on sale."""
    enabled = Banner.objects.filter(is_active=True)
    goods = in_stock(shop_window(now).filter(pk__in=enabled.values("product")), now)
    on_sale = (
        Q(product__in=goods.values("pk"))
        | Q(sale__in=visible_activities(now).filter(end_at__gt=now))
        | Q(land_plan__status=Plan.Status.ON_SALE)
        | Q(adoption_plan__status=Plan.Status.ON_SALE)
    )
    return enabled.filter(on_sale).order_by("-priority", "-pk")[:BANNERS_SHOWN]
