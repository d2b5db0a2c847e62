"""SQL statements per request, through the whole stack with a real token. BEGIN and COMMIT are not counted."""

from apps.core import clock
from tests.cloud import cycle
from tests.factories import BuyerFactory
from tests.helpers import Api, statements


def run():
    batch = cycle.batch_on_sale(1)
    requests = [(Api(buyer), cycle.token(buyer, batch)) for buyer in BuyerFactory.create_batch(2)]
    seen = []
    for (api, token), status in zip(requests, (201, 409), strict=True):
        clock.forget_offset()  # The worst case: once a second, a process also reads the demo clock.
        with statements() as sql:
            assert api.post("cloud/purchases", {"confirmation_token": token}).status_code == status
        seen.append(sql)
    placing, refusing = seen
    locks = [sql for sql in refusing if "FOR UPDATE" in sql or not sql.startswith("SELECT")]
    yield "statements to place a flash order (at most 21)", len(placing), len(placing) <= 21
    yield "statements to refuse a sold-out order (at most 4)", len(refusing), len(refusing) <= 4
    yield "row locks in that refusal (none)", len(locks), not locks
