"""What goes on while things crash, and what must be true afterwards."""

from collections import Counter
from decimal import Decimal

from django.db import connection

from apps.cloud.settlement.models import LedgerRow
from apps.core import clock
from apps.core.background.jobs import JOBS
from apps.core.background.outbox import consumers_of
from apps.core.models import ConsumeLog, JobRun, OutboxEvent
from apps.core.operations.models import Operation
from apps.wallets.commands import request_top_up
from tests.cloud import cycle
from tests.crashes.clients import Client, Driver, FlashBuyer, Load, Shopper
from tests.crashes.instruments import TALLIED, TALLY
from tests.crashes.processes import wait_until
from tests.factories import BuyerFactory, references, superuser
from tests.helpers import Time, fresh, run_jobs
from tests.orders import shop
from tests.overseas.site import Site

STOCK = 5000
HOLDINGS = (2, 4, 6)
# Half of a batch, bought at 10.00, is resold at 15.00. Holders get that principal, and 60% of the gain.
RETURN_PER_UNIT = Decimal("6.50")
TOP_UP = Decimal("25.00")


class Business:
    def __init__(self, stack, settlements):
        """Before the workers start. It prepares that many resales, each of which settles once it is received."""
        time, site, url = Time(), Site(), stack.url
        resale = cycle.consigning_batch(time, (STOCK,), per_user_limit=STOCK)
        batches = [cycle.consigning_batch(time, HOLDINGS, secondary_after_sale_days=0) for _ in range(settlements)]
        self._shipped = [(batch, cycle.shipped(batch, sum(HOLDINGS) // 2, Decimal("15.00"))) for batch in batches]
        self.flash, self.skus = (
            cycle.batch_on_sale(STOCK, per_user_limit=STOCK),
            [shop.goods(stock=STOCK), resale.resale_sku],
        )
        self.load = Load(
            [
                *(FlashBuyer(url, self.flash) for _ in range(3)),
                *(Shopper(url, sku) for sku in self.skus),
                *(Driver(url, site, [f"{aisle}{n}" for n in (1, 2, 3)]) for aisle in "DE"),
            ],
            stack.release,
        )
        self.stack, self.reviewer = stack, Client(url, superuser("second"))
        self.balances, self.operations, self.settled = {}, [], []
        run_jobs()
        with connection.cursor() as cursor:  # These were delivered here, where there is no tally.
            for event in OutboxEvent.objects.filter(event_type__in=TALLIED):
                cursor.execute(f"INSERT INTO {TALLY} VALUES (%s, %s)", [event.event_type, event.aggregate_id])

    def start_settlement(self):
        """From here the workers recognise the sale, run the node on its event, and post to the holders."""
        batch, order = self._shipped.pop()
        for holding in batch.holdings.all():
            self.balances[holding.user] = cycle.balance(holding.user) + holding.initial_qty * RETURN_PER_UNIT
        self.settled.append(batch)
        Client(self.stack.url, order.user).post(f"/api/v1/orders/{order.pk}/receive")

    def start_operation(self):
        """A bulk approval of three top-ups."""
        buyer = BuyerFactory()
        top_ups = [
            request_top_up(cycle.root(), user=buyer, amount=TOP_UP, reference=f"R{next(references)}") for _ in range(3)
        ]
        self.balances[buyer] = 3 * TOP_UP
        body = {"code": "WALLET_TOP_UP_APPROVE", "ids": [top_up.pk for top_up in top_ups]}
        number = self.reviewer.post("/api/platform/v1/operations/bulk-commands", body)["operationNo"]
        self.operations.append(number)
        return Operation.objects.get(operation_no=number)

    def unfinished(self):
        now, running = clock.now(), JobRun.objects.filter(status=JobRun.Status.RUNNING)
        return [
            *OutboxEvent.objects.exclude(status=OutboxEvent.Status.DELIVERED)[:5],
            *Operation.objects.filter(status__in=Operation.UNFINISHED),
            *(
                batch
                for batch in self.settled
                if not LedgerRow.objects.filter(batch=batch, settled_at__isnull=False).exists()
            ),
            *running,
        ] or [name for name, job in JOBS.items() if job.due(now).exists()]

    def check(self):
        wait_until(lambda: not self.unfinished(), lambda: f"the workers to finish {self.unfinished()}")
        self._check_writes()
        self._check_jobs()
        self._check_events()
        self.stack.verify()

    def _check_writes(self):
        sold = Counter()
        for client in self.load.clients:
            client.check()
            if isinstance(client, Shopper):
                sold[client.goods] += len(client.paid)
        assert cycle.pools(self.flash)["activity_available"] == STOCK - sold[self.flash]
        assert [fresh(sku).stock for sku in self.skus] == [STOCK - sold[sku] for sku in self.skus]

    def _check_jobs(self):
        assert {user: cycle.balance(user) for user in self.balances} == self.balances
        assert LedgerRow.objects.count() == len(self.settled) * len(HOLDINGS) * 2  # Principal and profit.
        operations = Operation.objects.order_by("pk").values_list("operation_no", "status", "success_count")
        assert list(operations) == [(number, "succeeded", 3) for number in self.operations]

    def _check_events(self):
        events = list(OutboxEvent.objects.filter(status=OutboxEvent.Status.DELIVERED))
        finished = set(ConsumeLog.objects.exclude(finished_at=None).values_list("event_id", "consumer_name"))
        assert {(event.event_id, name) for event in events for name in consumers_of(event.event_type)} <= finished
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT event_type, aggregate_id FROM {TALLY}")
            tallied = sorted(cursor.fetchall())
        assert tallied == sorted(
            (event.event_type, event.aggregate_id) for event in events if event.event_type in TALLIED
        )
