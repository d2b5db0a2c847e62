"""All that the shop's home page shows, in one reply that everyone shares."""

from time import sleep
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import get_language
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.catalog.api import CategorySerializer, CategoryViewSet, ProductSerializer, ProductViewSet
from apps.cloud.activities.api import ActivitySerializer, ActivityViewSet
from apps.core import clock
from apps.core.shared_replies import shared
from apps.farm.adoption.api import AdoptionPlanSerializer, AdoptionPlanViewSet
from apps.farm.land.api import LandPlanSerializer, LandPlanViewSet
from apps.orders.api.shopping import CouponOfferViewSet
from apps.storefront.api.basics import PublicView
from apps.storefront.api.window import BannerSerializer, BannerViewSet

ON_A_SHELF, MOST_SALES = 6, 100
FRESH_SECONDS, RENEWAL_SECONDS = 10, 3
LOOKS, LOOK_EVERY_SECONDS = 40, 0.025


class HomeSerializer(serializers.Serializer):
    sales = ActivitySerializer(many=True, help_text="Those that are running or have yet to begin, the earliest first.")
    banners = BannerSerializer(many=True)
    categories = CategorySerializer(many=True)
    has_coupons = serializers.BooleanField(help_text="Some can be claimed now.")
    featured = ProductSerializer(many=True)
    products = ProductSerializer(many=True, help_text="Those that are not featured.")
    land_plans = LandPlanSerializer(many=True)
    adoption_plans = AdoptionPlanSerializer(many=True)
    with_more = serializers.ListField(
        child=serializers.CharField(), help_text="Those of the last four lists that have more than their first six."
    )


def _listed(viewset: Any) -> Any:
    """The rows of its own route, in the same order."""
    view = viewset(action="list", request=Request(HttpRequest()))
    return view.filter_queryset(view.get_queryset())


def _home() -> dict[str, Any]:
    lists = {
        "featured": _listed(ProductViewSet).filter(is_featured=True),
        "products": _listed(ProductViewSet).filter(is_featured=False),
        "land_plans": _listed(LandPlanViewSet),
        "adoption_plans": _listed(AdoptionPlanViewSet),
    }
    shelves = {name: list(rows[: ON_A_SHELF + 1]) for name, rows in lists.items()}
    shown = {
        "sales": _listed(ActivityViewSet).filter(end_at__gt=clock.now()).order_by("start_at", "-pk")[:MOST_SALES],
        "banners": _listed(BannerViewSet),
        "categories": _listed(CategoryViewSet),
        **{name: rows[:ON_A_SHELF] for name, rows in shelves.items()},
    }
    fields: Any = HomeSerializer().fields
    return {
        # Each list apart, since a serializer looks at all of its rows at once.
        **{name: list(type(fields[name].child)(rows, many=True).data) for name, rows in shown.items()},
        "has_coupons": _listed(CouponOfferViewSet).exists(),
        "with_more": [name for name, rows in shelves.items() if len(rows) > ON_A_SHELF],
    }


def _kept_home() -> dict[str, Any]:
    """It is dear to make, so one request makes it for all processes. The others get the last one, or wait for it."""
    key = f"home:{get_language()}"
    if cache.add(f"{key}:fresh", True, FRESH_SECONDS) is False:  # None while Redis is down.
        for _look in range(LOOKS):
            if home := cache.get(key):
                return home
            sleep(LOOK_EVERY_SECONDS)
    home = _home()
    cache.set(key, home, FRESH_SECONDS + RENEWAL_SECONDS)
    return home


class HomeView(PublicView):
    @extend_schema(responses=HomeSerializer)
    def get(self, request: Request) -> Response:
        """What the shop's home page shows. It can be up to fifteen seconds old."""
        return shared(Response(_kept_home() if settings.SHARE_REPLIES else _home()), seconds=2)
