from django.apps import apps
from django.db import transaction
from django.urls import include, path
from oscar.apps.order.utils import OrderCreator
from oscar.apps.partner.models import StockRecord

place_order = OrderCreator.place_order


@transaction.atomic
def place_order_in_turn(creator, basket, *args, **options):
    """Oscar itself takes no lock here, and so oversells and deadlocks."""
    list(StockRecord.objects.select_for_update().filter(pk__in=[line.stockrecord_id for line in basket.all_lines()]))
    return place_order(creator, basket, *args, **options)


OrderCreator.place_order = place_order_in_turn
urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
]
