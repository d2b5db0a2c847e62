"""The last step of Oscar's checkout, without its pages, address, payment or email."""

from django.db import transaction
from django.http import JsonResponse
from django.urls import path
from oscar.apps.basket.models import Basket
from oscar.apps.checkout.calculators import OrderTotalCalculator
from oscar.apps.order.utils import OrderCreator
from oscar.apps.partner.models import StockRecord
from oscar.apps.partner.strategy import Selector
from oscar.apps.shipping.methods import Free


def place_order(request):
    basket = Basket.open.get(owner=request.user)
    basket.strategy = Selector().strategy(request)
    [line] = basket.all_lines()
    shipping = Free()
    charge = shipping.calculate(basket)
    total = OrderTotalCalculator(request).calculate(basket, charge)
    with transaction.atomic():
        # Oscar itself takes no lock here, and so oversells and deadlocks.
        stock = StockRecord.objects.select_for_update().get(pk=line.stockrecord_id)
        if stock.net_stock_level < line.quantity:
            return JsonResponse({"code": "SOLD_OUT"}, status=409)
        order = OrderCreator().place_order(basket, total, shipping, charge, user=request.user)
        basket.submit()
    return JsonResponse({"number": order.number, "total": order.total_incl_tax}, status=201)


urlpatterns = [path("checkout", place_order)]
