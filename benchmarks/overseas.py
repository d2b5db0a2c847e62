"""SQL statements per move, counted as for orders, and the cost of a suggestion among 100,000 slots."""

import json
import statistics
import time

from django.db import connection

from apps.core import clock
from apps.core.records import bulk
from apps.overseas.resources.models import Location
from apps.overseas.resources.queries import free_slots
from tests.helpers import statements
from tests.overseas.site import Site, seen

MAX_STATEMENTS = 32
SLOTS = 100_000


def run():
    site = Site("S1", "S2", "S3")
    lead = site.hire("warehouse_lead")
    site.crowded(1, at="A0")
    for who, api, prefix in (("PDA", site.pda(lead), ""), ("office", site.platform(), "inventory/")):
        counts = [count_moves(api, prefix, site.crowded(positions)) for positions in (1, 200)]
        what = f"{who} move, 1 and 200 positions: to a slot, on to another, into A0 by override, out of A0"
        yield f"{what} (at most {MAX_STATEMENTS})", counts, counts[0] == counts[1] and max(counts[1]) <= MAX_STATEMENTS
    yield from suggestions()


def count_moves(api, prefix, pallet):
    counts = []
    for target in ("S1", "S2", "A0", "S3", "A0"):  # The last only frees the slot for the next pallet.
        body = {"locationCode": target, "override": target == "A0", "reason": "Benchmark", **seen(pallet)}
        clock.forget_offset()  # The worst case: once a second, a process also reads the demo clock.
        with statements() as sql:
            assert api.post(f"{prefix}pallets/{pallet.pk}/move", body).json()["status"] == "LOCAL_COMMITTED"
        counts.append(len(sql))
    return counts[:-1]


def suggestions():
    """The hard case: the only free slots come last in the order of suggestion."""
    site = Site(code="BIG1")
    rows = [
        {
            "warehouse_id": site.warehouse.pk,
            "location_code": f"L{n:06}",
            "zone_code": f"Z{n // 1000:03}",
            "status": "OCCUPIED" if n < SLOTS - 1000 else "IDLE",
        }
        for n in range(SLOTS)
    ]
    bulk.insert(Location, rows)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE TABLE wh_location")
    plan = json.loads(
        free_slots(site.warehouse.pk)[:1].explain(format="json")
    )  # The plan as text, which Django quotes.
    indexed = '"key": "idx_location_free"' in plan and "filesort" not in plan
    api, body, times = site.pda(), {"palletIds": [site.received().pk]}, []
    for _ in range(50):
        started = time.perf_counter()
        (answer,) = api.post(f"warehouses/{site.warehouse.pk}/suggestions", body).json()
        times.append(time.perf_counter() - started)
        assert answer["location"]["locationCode"] == f"L{SLOTS - 1000:06}"
    figure = f"{'idx_location_free' if indexed else plan}, {statistics.median(times) * 1000:.0f} ms a request (median)"
    yield f"suggestion among {SLOTS:,} slots, 99% occupied (an index, no sort)", figure, indexed
