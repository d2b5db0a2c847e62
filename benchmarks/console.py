"""The console's pages on journals of 100,000 and of 1,000,000 rows, and the memory of an export between the two."""

import resource
import time
from datetime import timedelta
from urllib.parse import urlencode

from django.utils import timezone

from apps.catalog.models import StockFlow
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.supply.models import InventoryFlow
from apps.core import clock
from apps.core.models import Operation
from apps.core.operations.exports import start_export
from apps.core.operations.running import carry_out
from apps.wallets.models import Bill, FinancialPosting
from benchmarks.settlement import in_a_new_process
from tests.cloud import cycle
from tests.factories import staff, superuser
from tests.growth import grow
from tests.helpers import Time, by, signed_in

SMALL, EXPORTED, LARGE = 100_000, 200_000, 1_000_000
JOURNALS = (LedgerRow, Bill, FinancialPosting, InventoryFlow, StockFlow)
REPEATS = 5


def run():
    cycle.bought_back(cycle.batch_in_buyback(Time()))
    client, urls = signed_in(staff("finance", "operator", "reviewer")), pages()
    for model in JOURNALS:
        grow(model, SMALL)
    small = {name: milliseconds(client, url) for name, url in urls.items()}

    grow(LedgerRow, EXPORTED)
    seconds, megabytes = in_a_new_process(export, EXPORTED)
    yield f"export of {EXPORTED:,} ledger rows (under 300 MB)", f"{megabytes:.0f} MB, {seconds:.0f} s", megabytes < 300

    for model in JOURNALS:
        grow(model, LARGE)
    for name, url in urls.items():
        large = milliseconds(client, url)
        figure = f"{small[name]:.0f} ms, {large:.0f} ms"
        yield f"{name} at {SMALL:,} and {LARGE:,} rows (at most twice)", figure, large <= 2 * small[name]


def pages():
    row, flow = LedgerRow.objects.earliest("pk"), InventoryFlow.objects.earliest("pk")
    ledger, bills, flows = "/admin/settlement/ledgerrow/", "/admin/wallets/bill/", "/admin/supply/inventoryflow/"
    tomorrow = timezone.localtime(clock.now() + timedelta(days=1))
    return {
        "home page": "/admin/",
        "search box, a ledger number": f"/admin/find/?number={row.ledger_no}",
        "search box, no match": "/admin/find/?number=13900000000",
        "ledger": ledger,
        "ledger by number": f"{ledger}?q={row.ledger_no}",
        "ledger by buyer": f"{ledger}?q={row.user.username}",
        "ledger by a status that all have": f"{ledger}?ledger_status__exact=settled",
        "ledger by a status that none has": f"{ledger}?posting_status__exact=failed",
        "ledger by a day without rows": f"{ledger}?{urlencode({'created_at__gte': tomorrow})}",
        "bills": bills,
        "bills by number": f"{bills}?q={row.balance_bill.bill_no}",
        "postings": "/admin/wallets/financialposting/",
        "inventory flows": flows,
        "inventory flows by number": f"{flows}?q={flow.flow_no}",
        "stock flows": "/admin/catalog/stockflow/",
    }


def milliseconds(client, url):
    """The best of a few, so that caches are warm."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        reply = client.get(url, follow=True)
        times.append((time.perf_counter() - start) * 1000)
        assert (reply.status_code, reply.wsgi_request.GET.get("e")) == (200, None), url
    return min(times)


def export(rows):
    start = time.perf_counter()
    operation = start_export(by(superuser()), model="settlement.ledgerrow")
    carry_out(by(None), operation)
    assert Operation.objects.values_list("status", "success_count").get(pk=operation.pk) == ("succeeded", rows)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
