"""Runs inside one release, so it uses only what every release has. It prints its answer as JSON.

`create` makes the tables, the goods and a sale; `buyers N` makes buyers; `locks N` times the batch's lock.
"""

import itertools
import json
import sys
import time
import uuid
from statistics import median

import django
from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

django.setup()
from apps.accounts.sign_in import issue_token  # noqa: E402
from apps.cloud.activities.models import Batch  # noqa: E402
from apps.core import clock  # noqa: E402
from apps.core.background.jobs import JOBS, run_job  # noqa: E402
from tests import factories  # noqa: E402
from tests.cloud import cycle  # noqa: E402

PASSWORD = "a-password-for-the-benchmark"
PRODUCTS = 12
UNITS = 100_000


def create():
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    call_command("migrate", run_syncdb=True, verbosity=0)
    factories.SkuFactory.create_batch(PRODUCTS, stocked=100)
    batch = cycle.batch_on_sale(UNITS)
    return {"sale": batch.activity_id, "batch": batch.pk}


@transaction.atomic
def buyers(count):
    factories.references = itertools.count(time.time_ns())  # Earlier processes used the first numbers.
    made = [factories.BuyerFactory(username=uuid.uuid4().hex, password=None) for _ in range(count)]
    type(made[0]).objects.filter(pk__in=[buyer.pk for buyer in made]).update(password=make_password(PASSWORD))
    return [
        {"username": buyer.username, "password": PASSWORD, "token": issue_token(factories.fund(buyer, "100.00"))[0]}
        for buyer in made
    ]


class LockWatch:
    """Adds up the time from a statement that locks the batch's row until its transaction has committed."""

    def __init__(self):
        self.table, self.since, self.seconds = f"`{Batch._meta.db_table}`", None, 0.0
        self.commit, connection.commit = connection.commit, self.timed_commit

    def __call__(self, execute, sql, *more):
        locks = (f"FROM {self.table}" in sql and "FOR UPDATE" in sql) or sql.replace("`", "").startswith(
            f"UPDATE {self.table[1:-1]} "
        )
        if locks and self.since is None:
            self.since = time.perf_counter()
        return execute(sql, *more)

    def timed_commit(self):
        self.commit()
        if self.since is not None:
            self.seconds += time.perf_counter() - self.since
        self.since = None

    def take(self):
        milliseconds, self.seconds = self.seconds * 1000, 0.0
        return milliseconds


def locks(count):
    """The median for each request, with nobody else buying, and one purchase's share of the jobs that follow."""
    batch, watch, held = Batch.objects.get(), LockWatch(), {"order": [], "payment": [], "choice": []}
    with connection.execute_wrapper(watch):
        for buyer in buyers(count):

            def post(path, body, buyer=buyer):
                headers = {"Authorization": f"Bearer {buyer['token']}", "Idempotency-Key": uuid.uuid4().hex}
                reply = Client().post(f"/api/v1/{path}", body, "application/json", secure=True, headers=headers)
                assert reply.status_code < 300, reply.content
                return reply.json()

            terms = post("cloud/confirmations", {"activity_sku_id": batch.activity_sku_id, "quantity": 1})
            purchase = post("cloud/purchases", {"confirmation_token": terms["confirmation_token"]})
            held["order"].append(watch.take())
            post(f"group-orders/{purchase['group_order']['id']}/pay", {"method": "balance"})
            held["payment"].append(watch.take())
            post(f"cloud/purchases/{purchase['id']}/choice", {"disposition": "consign"})
            held["choice"].append(watch.take())
        for name in JOBS:
            run_job(name, clock.now())
    return {**{step: median(times) for step, times in held.items()}, "jobs": watch.take() / count}


if __name__ == "__main__":
    print(json.dumps({"create": create, "buyers": buyers, "locks": locks}[sys.argv[1]](*map(int, sys.argv[2:]))))
