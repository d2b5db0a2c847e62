from decimal import Decimal

import pytest
from django.db.models import F

from apps.catalog.models import Sku
from apps.core.commands import COMMANDS
from apps.core.invariants import INVARIANTS
from apps.core.invariants.registry import SUMMARIES
from apps.core.models import AuditLog, OutboxEvent, Switch
from apps.core.operations.commands import confirm_recalculation, preview_recalculation
from apps.core.switches.commands import switch_off, switch_on
from apps.core.switches.state import forget_switches
from apps.wallets.models import Wallet
from tests.cloud import cycle
from tests.factories import PASSWORD, SkuFactory, fund, funded_buyer, staff, superuser
from tests.helpers import Api, assert_consistent, by, corrupt, everything, fresh, refused, run_jobs, signed_in, submit

pytestmark = pytest.mark.django_db


def turn_off(code):
    switch = switch_off(by(superuser()), Switch.objects.get(code=code), reason="upgrade", notice="Back at <six>.")
    forget_switches()
    return switch


def test_a_line_that_is_off_takes_no_new_business_but_finishes_what_it_has(time):
    batch = cycle.batch_on_sale()
    purchase = cycle.paid(batch)
    switch = turn_off("cloud")
    with refused("SWITCHED_OFF") as caught:
        cycle.paid(batch)
    assert "Back at <six>." in caught.value.message
    time.advance(days=30)
    assert fresh(purchase).disposition == "consign"
    switch_on(by(superuser()), switch)
    forget_switches()
    cycle.paid(cycle.batch_on_sale())


def test_every_line_has_commands_that_its_switch_refuses():
    assert {command.switch for command in COMMANDS.values()} - {None} == set(Switch.Code) - {Switch.Code.WRITING}


def test_maintenance_is_read_only_and_drains_the_outbox(time):
    purchase = cycle.paid(cycle.batch_on_sale())
    client, api, sku = signed_in(superuser()), Api(purchase.user), Sku.objects.earliest("pk")
    switch = turn_off("writing")
    before = everything("Session")
    reply = api.post(f"cloud/purchases/{purchase.pk}/choice", {"disposition": "consign"})
    assert (reply.status_code, reply.json()["code"]) == (503, "MAINTENANCE")
    edit = client.post(f"/admin/catalog/sku/{sku.pk}/change/", {"name": "x"})
    assert edit.status_code == 503
    assert "Back at &lt;six&gt;." in edit.text
    assert everything("Session") == before
    assert api.get(f"cloud/purchases/{purchase.pk}").status_code == 200
    assert Api().post("auth/login", {"username": purchase.user.username, "password": PASSWORD}).status_code == 200
    assert Api(superuser(), "/api/platform/v1/").post("operations/exports", {"model": "catalog.sku"}).status_code == 202
    assert "Read-only maintenance" in client.get("/admin/").text
    time.advance(days=30)
    assert fresh(purchase).disposition == "none"
    assert not OutboxEvent.objects.exclude(status="delivered").exists()
    assert submit(client, switch_on, switch).status_code == 302
    forget_switches()
    run_jobs()
    assert fresh(purchase).disposition == "none", "the deadline has moved"
    time.advance(days=30)
    assert fresh(purchase).disposition == "consign"


def test_a_summary_is_recalculated_after_a_preview_unless_it_has_moved_since():
    wrong, moving, right = (funded_buyer("100.10").wallet for _each in range(3))
    for wallet in (wrong, moving):
        corrupt(wallet, balance=F("balance") + 5)
    preview = preview_recalculation(by(superuser()), model="wallets.wallet")
    run_jobs()
    assert [row[2:] for row in fresh(preview).findings[1:]] == [["105.10", "100.10"]] * 2
    assert fresh(wrong).balance == Decimal("105.10")
    fund(moving.user, "1.00")
    done = confirm_recalculation(by(superuser()), preview, reason="restored from a bad copy")
    with refused("ILLEGAL_STATE"):
        confirm_recalculation(by(superuser()), preview, reason="again")
    run_jobs()
    assert (fresh(done).status, fresh(done).success_count) == ("partly_failed", 1)
    assert [Wallet.objects.get(pk=wallet.pk).balance for wallet in (wrong, moving, right)] == [
        Decimal(amount) for amount in ("100.10", "106.10", "100.10")
    ]
    entry = AuditLog.objects.get(action_code="SYS_RECALCULATE", target_type="wallets.wallet")
    assert (entry.before_snapshot, entry.after_snapshot) == ({"balance": "105.10"}, {"balance": "100.10"})


def test_there_is_nothing_to_confirm_when_all_agrees():
    sku = SkuFactory(stocked=5)
    assert set(SUMMARIES.values()) <= set(INVARIANTS.values())
    for stock, expected in ((5, "ILLEGAL_STATE"), (7, None)):
        corrupt(sku, stock=stock)
        preview = preview_recalculation(by(superuser()), model="catalog.sku")
        run_jobs()
        assert confirm_recalculation.applies_to(fresh(preview)) == (expected is None)
    confirm_recalculation(by(superuser()), preview, reason="miscounted")
    run_jobs()
    assert_consistent()


def test_the_health_page_shows_lag_and_offers_a_retry(time):
    cycle.paid(cycle.batch_on_sale())
    client = signed_in(superuser())
    time.skip(minutes=2)
    assert client.get("/admin/health/").context["is_late"]
    run_jobs()
    corrupt(event := OutboxEvent.objects.latest("pk"), status="failed")
    page = client.get("/admin/health/")
    assert (page.context["is_late"], page.context["failed_events"]) == (False, 1)
    assert f"/admin/core/outboxevent/{event.pk}/do/SYS_EVENT_RETRY/" in page.text
    for outsider in (staff("operator"), staff("system", domains=["shop"])):
        assert signed_in(outsider).get("/admin/health/").status_code == 403
