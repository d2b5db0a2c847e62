"""`create` makes the tables, `open UNITS BUYERS` prints a sale's requests, and `sold` counts the last sale's units.

`buyers N` prints buyers of the last sale's product who are signed in and have an address.
"""

import json
import sys
import uuid
from decimal import Decimal

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models import Sum
from django.test import Client


def rows(label):
    return apps.get_model(label).objects


def create():
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    call_command("migrate", run_syncdb=True, verbosity=0)


@transaction.atomic
def open_sale(units, buyers):
    goods, _created = rows("catalogue.ProductClass").get_or_create(name="Goods")
    partner, _created = rows("partner.Partner").get_or_create(name="Merchant")
    product = rows("catalogue.Product").create(title="Pomelo", product_class=goods)
    price = Decimal("10.00")
    stock = product.stockrecords.create(partner=partner, partner_sku=product.pk, price=price, num_in_stock=units)
    requests = []
    for _buyer in range(buyers):
        user, client = rows("auth.User").create(username=uuid.uuid4().hex), Client()
        client.force_login(user)
        prices = {"price_excl_tax": price, "price_incl_tax": price, "price_currency": stock.price_currency}
        user.baskets.create().lines.create(line_reference="1", product=product, stockrecord=stock, **prices)
        requests.append(("/checkout", {}, {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}))
    print(json.dumps(requests))


@transaction.atomic
def buyers(count):
    country, _created = rows("address.Country").get_or_create(iso_3166_1_a2="CN", is_shipping_country=True)
    product, made = rows("catalogue.Product").latest("pk"), []
    for _buyer in range(count):
        user, client = rows("auth.User").create(username=uuid.uuid4().hex, email="buyer@shop.example"), Client()
        client.force_login(user)
        address = user.addresses.create(line1="1 Example Road", postcode="310000", country=country)
        known = {"page": product.get_absolute_url(), "product": product.pk, "address": address.pk}
        made.append({"session": client.cookies["sessionid"].value, **known})
    print(json.dumps(made))


def sold():
    lines = rows("order.Line").filter(product=rows("catalogue.Product").latest("pk"))
    print(lines.aggregate(units=Sum("quantity"))["units"] or 0)


django.setup()
{"create": create, "open": open_sale, "buyers": buyers, "sold": sold}[sys.argv[1]](*map(int, sys.argv[2:]))
