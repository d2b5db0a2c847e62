"""What users get while the database is away. `tests/crashes` really takes it away."""

import pytest
from django.db import OperationalError, connection

from tests.factories import BuyerFactory, superuser
from tests.helpers import Api, signed_in

pytestmark = pytest.mark.django_db


def failing_with(code):
    def fail(*arguments):
        raise OperationalError(code, "Gone")

    return connection.execute_wrapper(fail)


def patient(client):
    client.raise_request_exception = False
    return client


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (2002, (503, "DATABASE_UNAVAILABLE", "5")),
        (2013, (503, "DATABASE_UNAVAILABLE", "5")),
        (1054, (500, "SERVER_ERROR", None)),
    ],
)
def test_the_api_tells_an_outage_from_a_fault(code, expected):
    api = patient(Api(BuyerFactory()))
    with failing_with(code):
        replies = [api.get("orders"), api.post("group-orders")]
    assert [(reply.status_code, reply.json()["code"], reply.get("Retry-After")) for reply in replies] == [expected] * 2


def test_a_page_says_so_without_the_database():
    client = patient(signed_in(superuser(), "zh-hans"))
    with failing_with(2002):
        reply = client.get("/admin/")
    assert reply.status_code == 503
    assert "数据库暂时无法连接" in reply.text
