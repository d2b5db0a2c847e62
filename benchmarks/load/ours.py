"""Fengcang as it is deployed: token sign-in, rate limit, idempotency key, audit and outbox."""

import os
import sys
import uuid
from contextlib import contextmanager

from django.db import connection
from django.db.models import Sum

from apps.accounts.sign_in import issue_token
from benchmarks.load.driver import gunicorn
from tests.cloud import cycle
from tests.factories import BuyerFactory


def database_url(name):
    return f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{name}"


def flash_orders(batch, buyers):
    return [
        (
            "/api/v1/cloud/purchases",
            {"confirmation_token": cycle.token(buyer, batch)},
            {"Authorization": f"Bearer {issue_token(buyer)[0]}", "Idempotency-Key": uuid.uuid4().hex},
        )
        for buyer in BuyerFactory.create_batch(buyers, password=None)
    ]


class Shop:
    def __init__(self, port):
        self.port = port

    def open_sale(self, units, buyers):
        self.batch = cycle.batch_on_sale(units)
        return flash_orders(self.batch, buyers)

    def units_sold(self):
        return self.batch.purchases.aggregate(units=Sum("purchase_qty"))["units"]


@contextmanager
def shop():
    own = {"DATABASE_URL": database_url(connection.settings_dict["NAME"]), "ALLOWED_HOSTS": "127.0.0.1"}
    with gunicorn(sys.executable, "config.wsgi", {**os.environ, **own}) as port:
        yield Shop(port)
