"""Queries per admin list, for one row and for a hundred on the page."""

from django.contrib import admin

from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models import Holding, Purchase
from apps.cloud.supply.models import InventoryFlow
from apps.orders.models import Order
from apps.wallets.models import Bill
from tests.cloud import cycle
from tests.factories import staff
from tests.helpers import by, signed_in, statements


def run():
    batch = cycle.batch_on_sale(100)
    for _ in range(100):
        purchase = cycle.paid(batch)
        choose_disposition(by(purchase.user), purchase, disposition="consign")
    client = signed_in(staff("reviewer"))
    for model in (Order, Purchase, Holding, InventoryFlow, Bill):
        counts = []
        for rows in (1, 1, 100):  # The first request warms the caches.
            admin.site.get_model_admin(model).list_per_page = rows
            with statements() as seen:
                page = client.get(f"/admin/{model._meta.app_label}/{model._meta.model_name}/")
            assert page.text.count('<th scope="row">') == rows
            counts.append(len(seen))
        yield f"{model.__name__} list, queries for 1 and 100 rows (equal)", counts[1:], counts[1] == counts[2]
