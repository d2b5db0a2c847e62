import json
import logging
import re
from decimal import Decimal
from io import StringIO
from logging.config import DictConfigurator
from pathlib import Path

import pytest
from django.conf import settings as configured
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.urls import reverse
from prometheus_client.parser import text_string_to_metric_families

from apps.core.background.outbox import CONSUMERS
from apps.core.clock import now
from apps.core.commands import Context, transact
from apps.core.models import AuditLog, BusinessDefaults, Operation
from apps.core.operations.commands import start_verification
from apps.core.tracing import TraceFilter
from apps.demo.catching_up import run_due_jobs
from apps.wallets.postings import Entry, post
from tests.factories import SkuFactory, funded_buyer, superuser
from tests.helpers import Api, by, corrupt, run_jobs
from tests.orders import shop

pytestmark = pytest.mark.django_db


@pytest.fixture
def logged(caplog):
    """Gives the lines so far, as production writes them."""
    caplog.set_level(logging.INFO, "apps")
    caplog.handler.addFilter(traced := TraceFilter())
    formatter = DictConfigurator({}).configure_custom(dict(configured.LOGGING["formatters"]["json"]))
    yield lambda: [json.loads(formatter.format(record)) for record in caplog.records]
    caplog.handler.removeFilter(traced)


def gauges(client):
    reply = client.get("/metrics", headers={"Authorization": "Bearer secret"})
    return {family.name: family.samples[0].value for family in text_string_to_metric_families(reply.text)}


def break_the_books():
    corrupt(SkuFactory(), stock=987)


@pytest.mark.django_db(transaction=True)
def test_a_requests_trace_id_reaches_its_command_and_its_events_consumers(logged, monkeypatch):
    def fail(ctx, group, payload):
        logging.getLogger("apps.orders").warning("Consuming")
        raise ValueError("two\nlines")

    monkeypatch.setitem(CONSUMERS.entries, ("order.created", "failing"), fail)
    reply = Api(funded_buyer()).post("group-orders?secret=1", shop.body({shop.goods(): 1}))
    run_due_jobs(now())
    trace_id = AuditLog.objects.get(action_code="ORDER_CREATE").trace_id
    assert reply["X-Trace-Id"] == trace_id
    command, request, consuming, failure = (line for line in logged() if line["trace_id"] == trace_id)
    assert command["operation"] == "ORDER_CREATE"
    assert (request["method"], request["status"], consuming["message"]) == ("POST", 201, "Consuming")
    assert (failure["level"], "ValueError: two\nlines" in failure["exc_info"]) == ("ERROR", True)
    (run,) = (line for line in logged() if line.get("job") == "core.deliver_events")
    assert run["trace_id"] not in ("", trace_id)
    assert "secret" not in json.dumps(logged())


def test_an_operation_logs_under_the_request_that_asked_for_it(logged):
    break_the_books()
    reply = Api(superuser(), "/api/platform/v1/").post("operations/verifications")
    run_jobs()
    assert [line["trace_id"] for line in logged() if "checks" in line] == [reply["X-Trace-Id"]]


def test_a_token_in_a_path_is_not_logged(client, logged):
    client.get(reverse("operation-result", args=["hidden-token"]))
    assert [line["status"] for line in logged()] == [401]
    assert "hidden-token" not in json.dumps(logged())


def test_the_probe_and_the_metrics_show_lag_and_failed_postings(client, settings, time):
    settings.METRICS_TOKEN = "secret"
    assert set(gauges(client).values()) == {0}
    full = funded_buyer("999999999999.00")
    entry = Entry(1, 1, full.pk, Decimal(5), "principal", "L1")
    transact(Context(), lambda ctx: post(ctx, "user_ledger", [entry]))
    transact(Context(), lambda ctx: ctx.emit("ping", BusinessDefaults.load()))
    time.skip(hours=1)
    health, shown = client.get("/healthz").json(), gauges(client)
    assert health["failed_postings"] == shown["fengcang_postings_failed"] == 1
    assert 3600 <= health["outbox_lag_seconds"] <= shown["fengcang_outbox_lag_seconds"] < 4500
    run_due_jobs(now())
    assert client.get("/healthz").json()["outbox_lag_seconds"] == gauges(client)["fengcang_events_waiting"] == 0
    rules = (Path(__file__).parents[2] / "deploy/alerts.yml").read_text()
    assert set(re.findall(r"fengcang_\w+", rules)) < set(shown)


def test_the_probe_fails_with_the_database(client):
    def away(*arguments):
        raise OperationalError(2006, "gone away")

    with connection.execute_wrapper(away):
        assert client.get("/healthz").status_code == 503


def test_metrics_need_the_token(client, settings):
    settings.METRICS_TOKEN = ""
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "secret"
    for header in ("", "secret", "Bearer other", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_a_failed_verify_is_emailed_however_it_was_started(client, settings, mailoutbox):
    settings.EMAIL_URL, settings.ALERT_EMAILS, settings.METRICS_TOKEN = "memorymail://", ["ops@example.com"], "secret"
    corrupt(admin := superuser(), confirmed_email="admin@example.com")
    call_command("verify", stdout=StringIO())
    assert mailoutbox == []
    break_the_books()
    with pytest.raises(CommandError):
        call_command("verify", stdout=StringIO())
    start_verification(by(admin))
    run_jobs()
    assert [mail.to for mail in mailoutbox] == [["admin@example.com", "ops@example.com"]] * 2
    assert all("sku_stock_equals_its_flows: 1" in mail.body for mail in mailoutbox)
    assert gauges(client)["fengcang_verify_failed"] == 1


def test_a_mail_server_that_is_away_hides_no_result(settings, monkeypatch, logged):
    def refuse(*arguments):
        raise ConnectionRefusedError

    monkeypatch.setattr("apps.core.invariants.alarm.send_mail", refuse)
    settings.EMAIL_URL, settings.ALERT_EMAILS = "memorymail://", ["ops@example.com"]
    break_the_books()
    start_verification(Context())
    run_jobs()
    assert Operation.objects.get().status == "failed"
    assert any("could not be emailed" in line["message"] for line in logged())
