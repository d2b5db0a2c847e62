from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.attachments.models import Attachment
from apps.catalog.models import Sku
from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.defaults import BusinessDefaults
from apps.core.operations import bulk_commands, exports, files, running
from apps.core.operations.commands import cancel_operation, start_bulk_command, start_export, start_verification
from apps.core.operations.models import Operation
from apps.core.records import bulk
from apps.core.scopes.models import Grant
from apps.wallets.commands import approve_top_up, request_top_up
from apps.wallets.models import TopUp, Wallet
from tests.exports import cells, values
from tests.factories import BuyerFactory, ProductFactory, SkuFactory, staff, superuser
from tests.helpers import Api, assert_consistent, by, corrupt, fresh, record_url, refused, run_jobs, signed_in

pytestmark = pytest.mark.django_db
KEY = {"request_key": "0" * 32}
PLATFORM = "/api/platform/v1/"


def die_once(monkeypatch, method, on_call):
    """The worker is killed: nothing handles it, and its lease runs out."""
    real, calls = getattr(running.Worker, method), []

    def dying(*args, **kwargs):
        calls.append(1)
        if len(calls) == on_call:
            raise SystemExit
        return real(*args, **kwargs)

    monkeypatch.setattr(running.Worker, method, dying)
    with pytest.raises(SystemExit):
        running.carry_out(by(None), Operation.objects.latest("pk"))
    assert not running.due_operations(clock.now()).exists()
    Operation.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_list_exports_what_its_filter_shows_and_text_stays_text():
    product = ProductFactory(name="=1+1")
    for code in ("06-8108", "007", "12345678901234567890"):
        SkuFactory(product=product, name=code, price=Decimal("1234.50"))
    SkuFactory(product=product, name="disabled", is_active=False)
    client = signed_in(staff("operator"))
    listed = client.get("/admin/catalog/sku/?is_active__exact=1")
    assert "/admin/core/operation/export/catalog.sku/?is_active__exact=1" in listed.text
    for _double_click in range(2):
        started = client.post("/admin/core/operation/export/catalog.sku/?is_active__exact=1&p=9", KEY)
    assert 'http-equiv="refresh"' in client.get(started.url).text
    run_jobs()
    operation = Operation.objects.get(operation_type="export")
    assert (operation.status, operation.progress_done, operation.progress_total) == ("succeeded", 3, 3)
    rows = cells(client.get(f"{started.url}file/", follow=True))[1:]
    texts = [cell.value for row in rows for cell in row if cell.data_type == "s"]
    assert [text for text in texts if text in ("06-8108", "007", "12345678901234567890", "disabled")] == [
        "12345678901234567890",
        "007",
        "06-8108",
    ]
    assert texts.count("=1+1") == 3
    assert sum(cell.value == 1234.5 for row in rows for cell in row) == 3


def test_an_export_is_refused_without_permission_past_its_limits_or_with_a_bad_filter(monkeypatch):
    SkuFactory.create_batch(2)
    operator = staff("operator")
    with refused("PERMISSION_DENIED"):
        start_export(by(staff("support")), model="orders.order")
    with refused("PERMISSION_DENIED"):
        start_export(by(operator), model="core.auditlog")
    with refused("NOT_FOUND"):
        start_export(by(operator), model="knox.authtoken")
    for query in ("nothing=1", "price__gt=x", "product__merchant__user__password__startswith=a"):
        with refused("INVALID_INPUT"):
            start_export(by(operator), model="catalog.sku", query=query)
    assert signed_in(operator).get("/admin/core/operation/export/catalog.sku/").status_code == 405
    for _each in range(running.MAX_UNFINISHED):
        start_export(by(operator), model="catalog.sku")
    with refused("TOO_MANY_OPERATIONS"):
        start_export(by(operator), model="catalog.sku")
    monkeypatch.setattr(exports, "MAX_ROWS", 1)
    with refused("EXPORT_TOO_LARGE"):
        start_export(by(operator), model="catalog.sku")


def test_it_works_with_the_access_that_its_requester_has_by_then():
    SkuFactory()
    unscoped, dismissed = staff("operator", domains=[]), staff("operator")
    first, second = (start_export(by(user), model="catalog.sku") for user in (unscoped, dismissed))
    User.objects.filter(pk=dismissed.pk).update(is_active=False)
    run_jobs()
    assert (fresh(first).status, fresh(first).success_count) == ("succeeded", 0)
    assert (fresh(second).status, fresh(second).error_code) == ("failed", "PERMISSION_DENIED")


def test_the_api_answers_202_and_gives_a_link_that_does_not_last(monkeypatch, time):
    SkuFactory()
    operator = staff("operator")
    api = Api(operator, PLATFORM)
    started = api.post("operations/exports", {"model": "catalog.sku"}, key="once")
    assert (started.status_code, started.data["status"], started.data["resultUrl"]) == (202, "queued", None)
    assert api.post("operations/exports", {"model": "catalog.sku"}, key="once").data == started.data
    run_jobs()
    address = f"operations/{started.data['operationNo']}"
    done = api.get(address).data
    assert (done["status"], done["progressDone"]) == ("succeeded", 1)
    own = Api(operator, "")
    assert len(values(own.get(done["resultUrl"]))) == 2
    assert own.get(done["resultUrl"] + "x").status_code == 404
    assert [Api(user, "").get(done["resultUrl"]).status_code for user in (None, superuser())] == [401, 404]
    assert Api(staff("operator"), PLATFORM).get(address).status_code == 404
    assert Api(BuyerFactory(), PLATFORM).get(address).status_code == 403
    assert Api(root=PLATFORM).get(address).status_code == 401
    assert signed_in(superuser()).get(f"{record_url(Operation.objects.get())}file/").status_code == 404
    with monkeypatch.context() as patch:
        patch.setattr(files, "LINK_LIFE", timedelta(seconds=-1))
        assert own.get(done["resultUrl"]).status_code == 410
    kept = Attachment.objects.get()
    time.advance(days=7, minutes=1)
    assert Api(operator, "").get(done["resultUrl"]).status_code == 404
    assert not default_storage.exists(kept.path)
    assert_consistent()


@pytest.mark.parametrize("lost", ["scope", "role"])
def test_an_export_is_withheld_once_its_owner_has_lost_the_access_that_made_it(lost):
    SkuFactory()
    operator = staff("operator")
    operation = start_export(by(operator), model="catalog.sku")
    running.carry_out(by(None), operation)
    client, link = signed_in(operator), files.result_link(fresh(operation), operator)
    assert len(values(client.get(link))) == 2
    if lost == "scope":
        Grant.stored.filter(user=operator).update(valid_to=clock.now())
    else:
        operator.groups.set([Role.objects.get(name="finance")])
    assert client.get(link).status_code == 403
    assert client.get(f"{record_url(operation)}file/").status_code == 404
    assert "Your access has changed" in client.get(record_url(operation)).text
    assert Api(operator, PLATFORM).get(f"operations/{operation}").data["resultUrl"] is None


def test_an_export_survives_its_worker_and_stops_when_cancelled(monkeypatch):
    SkuFactory.create_batch(3)
    operator = staff("operator")
    chunks = bulk.chunks
    monkeypatch.setattr(exports.bulk, "chunks", lambda items, size=1: chunks(items, size))
    operation = start_export(by(operator), model="catalog.sku")
    with monkeypatch.context() as patch:
        die_once(patch, "count", on_call=3)
    assert fresh(operation).progress_done == 1
    run_jobs()
    assert (fresh(operation).status, fresh(operation).success_count) == ("succeeded", 3)

    operation, read = start_export(by(operator), model="catalog.sku"), exports._plain

    def cancelling(value):
        if not fresh(operation).is_finished:
            cancel_operation(by(operator), operation)
        return read(value)

    monkeypatch.setattr(exports, "_plain", cancelling)
    run_jobs()
    assert (fresh(operation).status, fresh(operation).result_file_id) == ("cancelled", None)


def test_an_operation_that_keeps_crashing_is_given_up(monkeypatch, time):
    operation = start_verification(by(superuser()))
    monkeypatch.setitem(running.OPERATION_RUNNERS.entries, "verify", lambda worker: 1 / 0)
    for _attempt in range(running.MAX_ATTEMPTS):
        time.advance(minutes=5)
        assert fresh(operation).status == "queued"
    time.advance(minutes=5)
    assert (fresh(operation).status, fresh(operation).error_code) == ("failed", "OPERATION_FAILED")


@pytest.fixture
def top_ups(monkeypatch):
    monkeypatch.setattr(approve_top_up, "in_bulk", True)
    clerk = staff("finance")
    return [request_top_up(by(clerk), user=BuyerFactory(), amount=Decimal(10), reference=f"R{n}") for n in range(4)]


def test_a_bulk_action_does_each_row_once_and_names_those_that_it_refused(top_ups, monkeypatch):
    client, address = signed_in(staff("reviewer")), f"/admin/core/operation/bulk/{approve_top_up.code}/"
    assert address in client.get("/admin/wallets/topup/").text
    marks = [mark for mark, _ticked, _cells, _fen in client.get(address).context["rows"]]
    assert "Choose between 1 and" in client.post(address, KEY).text
    started = client.post(address, {**KEY, "row": marks[:3]})
    corrupt(top_ups[1], version=F("version") + 1)
    # It dies after the second row's commit, and before it could count that row.
    die_once(monkeypatch, "count", on_call=2)
    run_jobs()
    operation = Operation.objects.get()
    assert (operation.status, operation.success_count, operation.failure_count) == ("partly_failed", 2, 1)
    assert sorted(Wallet.objects.values_list("balance", flat=True)) == [10, 10]
    assert TopUp.objects.filter(status="pending_review").count() == 2
    assert "changed after you opened it" in values(client.get(f"{started.url}file/", follow=True))[-1][1]
    assert_consistent()


def test_a_bulk_action_needs_the_commands_permission_and_scope(top_ups):
    inputs = {"code": approve_top_up.code, "versions": {top_ups[0].pk: None}, "remarks": {}}
    with refused("PERMISSION_DENIED"):
        start_bulk_command(by(staff("operator")), **inputs)
    with refused("NOT_FOUND"):
        start_bulk_command(by(superuser()), **{**inputs, "code": request_top_up.code})
    with refused("INVALID_INPUT"):
        start_bulk_command(by(superuser()), **{**inputs, "versions": dict.fromkeys(range(bulk_commands.MAX_ROWS + 1))})
    api = Api(staff("reviewer", domains=[]), PLATFORM)
    assert (
        api.post("operations/bulk-commands", {"code": approve_top_up.code, "ids": [top_ups[0].pk]}).status_code == 202
    )
    run_jobs()
    assert Operation.objects.get().findings[1][0] == f"#{top_ups[0].pk}"
    assert not Wallet.objects.exists()


def test_the_books_are_checked_once_a_night_and_a_failure_is_an_alarm(time, settings):
    settings.VERIFY_NIGHTLY = True
    BusinessDefaults.load()
    sku, client = SkuFactory(), signed_in(superuser())
    local = timezone.localtime(clock.now())
    time.skip(seconds=(local.replace(hour=3, minute=0) + timedelta(days=1) - local).total_seconds())

    def beat(hours):
        time.skip(hours=hours)
        run_job("core.verify_nightly", clock.now())
        run_jobs()

    beat(0)
    time.advance(hours=1)  # As the demo and `advance` skip time.
    assert not Operation.objects.exists()
    beat(0)
    beat(12)
    assert Operation.objects.get().status == "succeeded"
    corrupt(sku, stock=F("stock") + 1)
    beat(12)
    failed = Operation.objects.get(status="failed")
    assert f"{Sku._meta.db_table} #{sku.pk}" in client.get(record_url(failed)).text
    assert values(client.get(f"{record_url(failed)}file/", follow=True))[1][0] == "sku_stock_equals_its_flows"
    assert "Checks of the books that failed" in client.get("/admin/").text
