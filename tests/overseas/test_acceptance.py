"""The thirteen acceptance points of locations and A0, in their order. Their races are in test_races.py."""

import pytest
from django.db import IntegrityError, transaction

from apps.core.commands import transact
from apps.overseas.inventory import commands, gateway
from apps.overseas.inventory.models import Flow, Move, RepairCase
from apps.overseas.inventory.moving.batches import suggest
from apps.overseas.resources import commands as slots
from apps.overseas.resources import reservations
from apps.overseas.resources.models import BatchItem, Location, Pallet
from tests.helpers import assert_consistent, by, corrupt, everything, fresh, record_url, refused, run_jobs, signed_in
from tests.overseas.site import Site, buckets, physical, places, seen, state

pytestmark = pytest.mark.django_db


def suggested(site, *pallets):
    results = suggest(by(site.worker), site.warehouse.pk, [state(pallet) for pallet in pallets])
    return [result.block_reason or result.location.location_code for result in results]


def test_01_a_new_pallet_starts_in_the_public_virtual_slot_and_a_reused_one_keeps_its_place(site):
    placed, plan = site.received(at="D111"), site.plan(customer=site.beta)
    new = commands.add_pallet(by(site.worker), plan)
    reused = commands.add_pallet(by(site.worker), plan, pallet_code=placed.pallet_code)
    start = physical(new.pallet).location
    assert (start.location_type, start.customer_id, start.status, new.already_placed) == ("VIRTUAL", 0, "ACTIVE", False)
    assert (reused.already_placed, places(placed), site.slot("D112").status) == (True, {"D111"}, "IDLE")
    site.scan(plan, placed.pallet_code)
    commands.post_pallet(by(site.worker), plan, pallet_code=placed.pallet_code)
    assert state(placed).putaway_status == "COMPLETED"
    assert {lock.customer_id for lock in physical(placed).locks.all()} == {site.acme.pk, site.beta.pk}


def test_02_a_suggestion_only_reads_and_the_loser_confirms_a0():
    site = Site("D111")
    first, second = site.received(), site.received()
    before = everything()
    assert suggested(site, first) == suggested(site, second) == ["D111"]
    assert everything() == before
    site.move(first, "D111")
    with refused("LOCATION_OCCUPIED"):
        site.move(second, "D111")
    assert (suggested(site, second), places(second)) == (["A0"], {"RECEIVING"})
    site.move(second, "A0")
    assert places(second) == {"A0"}


def test_03_pallets_share_a0_which_stays_active_and_each_is_released_alone(site):
    first, second = site.received(at="A0"), site.received(customer=site.beta, at="A0")
    theirs = physical(second).locks.get()
    assert not transact(by(None), lambda ctx: reservations.release(ctx, first.pk, theirs.reservation_key))
    site.ship()
    run_jobs()
    assert (physical(first).status, places(first), places(second)) == ("RELEASED", {None}, {"A0"})
    assert (site.slot("A0").status, site.slot("A0").version, fresh(theirs).status) == ("ACTIVE", 1, "ACTIVE")


def test_04_the_allowed_transitions_and_never_back_to_virtual():
    site = Site()
    pallet = site.received()
    site.move(pallet, "A0")
    site.add_slots("D111", "D112")
    for target in ("D111", "D112", "D111"):
        site.move(pallet, target)
        assert places(pallet) == {target}
    assert [site.slot(code).status for code in ("D111", "D112")] == ["OCCUPIED", "IDLE"]
    for source in (pallet, site.received(at="A0")):
        with refused("VIRTUAL_TARGET"):
            site.move(source, "RECEIVING")
    assert_consistent()


def test_05_leaving_a0_does_not_touch_its_other_pallets(site):
    leaving, staying = site.received(at="A0"), site.received(at="A0")
    version = physical(staying).version
    site.move(leaving, "D111")
    assert (places(leaving), places(staying), physical(staying).version) == ({"D111"}, {"A0"}, version)


def test_06_a_mixed_pallet_moves_whole_with_flows_of_zero(site):
    pallet = site.received("P1", "MUG 1 10\nLAMP 1 4")
    site.received("P1", "MUG 2 3", site.beta)
    commands.hold(by(site.boss), pallet.positions.earliest("pk"), quantity=2, reason="Damp")
    site.move(pallet, "D112")
    assert (places(pallet), buckets(pallet)) == ({"D112"}, {"available": 18, "hold": 2})
    flows = Flow.objects.filter(flow_type="MOVE")
    columns = ("from_location_code", "location_code", "available_change", "hold_change")
    assert list(flows.values_list(*columns)) == [("RECEIVING", "D112", 0, 0)] * 3


def test_07_current_facts_follow_the_pallet_and_snapshots_do_not(site):
    pallet = site.received(at="D111")
    assert places(pallet) == {"D111"}
    assert BatchItem.objects.get().reserved_location_id == site.slot("RECEIVING").pk
    assert pallet.plan_pallets.get().plan.receipts.get().location_code == "RECEIVING"
    assert Flow.objects.get(flow_type="POST").location_code == "RECEIVING"


def test_08_pending_stock_is_not_allocated_and_the_shortage_says_so(site):
    pallet, order = site.received(), site.order()
    with refused("PUTAWAY_PENDING") as refusal:
        commands.allocate(by(site.worker), order)
    assert "10 more are on pallets that have not been put away" in refusal.value.message
    site.move(pallet, "D111")
    assert commands.allocate(by(site.worker), order).status == "PICKING"


@pytest.mark.parametrize("fact", ["no location", "pallet", "lock", "position", "plan", "occupancy", "scope"])
def test_09_a_missing_or_disputed_position_blocks_everything_until_repaired(site, fact):
    pallet, elsewhere = site.received(at="D111"), site.slot("D112")
    row, values = {
        "no location": (physical(pallet), {"location": None}),
        "pallet": (physical(pallet), {"location": elsewhere}),
        "lock": (physical(pallet).locks.get(), {"location": elsewhere}),
        "position": (pallet.positions.get(), {"warehouse_location_id": elsewhere.pk}),
        "plan": (pallet.plan_pallets.get(), {"warehouse_location_id": elsewhere.pk}),
        "occupancy": (site.slot("D111"), {"status": "IDLE"}),
        "scope": (physical(pallet), {"customer_id": site.acme.pk}),
    }[fact]
    corrupt(row, **values)
    assert (state(pallet).putaway_status, state(pallet).location_kind) == ("RECONCILIATION_REQUIRED", "UNKNOWN")
    with refused("RECONCILIATION_REQUIRED"):
        commands.allocate(by(site.worker), site.order())
    with refused("RECONCILIATION_REQUIRED"):
        site.move(pallet, "A0")
    commands.repair_pallet(by(site.boss), RepairCase.objects.get(), location_code="D112", reason="Seen there")
    assert (places(pallet), site.slot("D111").status, buckets(pallet)) == ({"D112"}, "IDLE", {"available": 10})
    site.ship()
    run_jobs()
    assert_consistent()


def test_10_other_warehouses_wrong_versions_and_reused_keys_are_refused(site):
    pallet, abroad = site.received(at="D111"), Site("X1", code="HAM1")
    for code, wish in (
        ("CROSS_WAREHOUSE", {"location_id": abroad.slot("X1").pk}),
        ("LOCATION_NOT_FOUND", {"location_code": "X1"}),
        ("VERSION_CONFLICT", {"location_code": "D112", "pallet_version": 1}),
        ("VERSION_CONFLICT", {"location_code": "D112", "source_location_version": 1}),
        ("VERSION_CONFLICT", {"location_code": "D112", "source_location_id": site.slot("D112").pk}),
    ):
        with refused(code):
            commands.move_pallet(by(site.boss), pallet, **wish)
    site.move(pallet, "D112", key="k")
    with refused("IDEMPOTENCY_CONFLICT"):
        site.move(pallet, "D111", key="k")
    assert places(pallet) == {"D112"}


def test_11_a0_is_single_public_limited_and_never_edited():
    site = Site(overflow_warn_count=1, overflow_limit=1)
    site.received(at="A0")
    a0, pallet = site.slot("A0"), site.received()
    assert (a0.customer_id, a0.zone_code, str(a0.max_load_kg)) == (0, "OVERFLOW", "999999999.000")
    for command, inputs in (
        (slots.edit_location, {"location_code": "B", "zone_code": "B"}),
        (slots.disable_location, {"reason": "x"}),
        (slots.report_blocked, {"reason": "x"}),
        (slots.delete_location, {}),
    ):
        with refused("LOCATION_RESERVED"):
            command(by(site.boss), a0, **inputs)
    assert suggested(site, pallet) == ["A0_FULL"]
    with refused("A0_FULL"):
        commands.move_pallet(by(site.boss), pallet, location_code="A0", override=True, reason="Urgent")
    corrupt(site.warehouse, status="disabled", overflow_limit=5)
    with refused("A0_NOT_READY"):
        site.move(pallet, "A0")


def test_12_every_screen_and_api_shows_the_same_place(site):
    pallet = site.received(at="A0")
    plan, warehouse = pallet.plan_pallets.get().plan, site.warehouse.pk
    shown = [
        site.pda().get(f"warehouses/{warehouse}/lookup", {"code": pallet.pallet_code}).json()["pallets"][0]["location"],
        site.platform().get(f"inventory/pallets/{pallet.pk}").json()["location"],
        site.platform().get(f"inventory/inbound-plans/{plan.pk}").json()["pallets"][0]["location"],
        site.platform().get(f"warehouse-admin/{warehouse}/locations", {"locationCode": "a0"}).json()["results"][0],
    ]
    expected = {"locationCode": "A0", "zoneCode": "OVERFLOW", "locationType": "SHARED_OVERFLOW", "version": 1}
    assert all(place.items() >= {**expected, "sharedOverflow": True, "status": "ACTIVE"}.items() for place in shown)
    client = signed_in(site.boss)
    for url in (record_url(plan), record_url(pallet), record_url(physical(pallet))):
        assert "A0 overflow" in client.get(url).text
    schema = client.get("/api/schema/", {"format": "json"}).json()["components"]["schemas"]["OverseasPlace"]
    assert schema["properties"]["locationType"]["enum"] == ["VIRTUAL", "NORMAL", "SHARED_OVERFLOW"]


def test_13_a0_opens_only_when_no_normal_slot_is_free_or_enabled():
    site = Site("D111")
    first, second = site.received(), site.received()
    assert suggested(site, first, second) == ["D111", "A0"]
    with refused("NORMAL_AVAILABLE"):
        site.move(second, "A0")
    slots.disable_location(by(site.boss), site.slot("D111"), reason="Bent beam")
    with refused("LOCATION_DISABLED"):
        site.move(first, "D111")
    for pallet in (first, second):
        site.move(pallet, "A0")
    assert site.slot("A0").pallets.count() == 2


# The scenes that the acceptance data must cover.


def test_scene_a_pallet_of_two_customers_is_kept_until_both_are_done(site):
    pallet = site.received("P1", at="D111")
    site.received("P1", customer=site.beta)
    site.ship()
    run_jobs()
    assert [lock.customer_id for lock in physical(pallet).locks.filter(status="ACTIVE")] == [site.beta.pk]
    assert (places(pallet), site.slot("D111").status) == ({"D111"}, "OCCUPIED")
    site.ship(customer=site.beta)
    run_jobs()
    assert (physical(pallet).status, site.slot("D111").status) == ("RELEASED", "IDLE")


def test_scene_partial_receipt_is_put_away_pallet_by_pallet(site):
    plan = site.plan("MUG 3 10")
    for code in ("P1", "P2"):
        commands.add_pallet(by(site.worker), plan, pallet_code=code)
        site.scan(plan, code)
    commands.post_pallet(by(site.worker), plan, pallet_code="P1")
    site.move(site.pallet("P1"), "D111")
    with refused("PALLET_BUSY"):
        site.move(site.pallet("P2"), "D112", key="k")
    commands.post_pallet(by(site.worker), plan, pallet_code="P2")
    assert site.move(site.pallet("P2"), "D112", key="k") == site.move(site.pallet("P2"), "D112", key="k")
    assert fresh(plan).status == "RECEIVING"


def test_scene_a_lost_slot_never_turns_into_a0_under_the_same_key():
    site = Site("D111")
    site.received(at="D111")
    pallet = site.received()
    for target, code in (("D111", "LOCATION_OCCUPIED"), ("D111", "LOCATION_OCCUPIED"), ("A0", "IDEMPOTENCY_CONFLICT")):
        with refused(code):
            site.move(pallet, target, key="k")
    assert (places(pallet), pallet.moves.get().status) == ({"RECEIVING"}, "REJECTED")


def test_scene_a0_to_a0_is_a_no_op_whatever_the_gates_say():
    site = Site("D111", overflow_warn_count=1, overflow_limit=1)
    pallet = site.received(at="A0")
    before = everything("Move")
    assert site.move(pallet, "A0").status == "NO_OP"
    assert everything("Move") == before


def test_scene_remote_success_and_local_failure_is_finished_by_a_replay(site, stock_is_down):
    pallet = site.received()
    with refused("MOVE_IN_PROGRESS"):
        site.move(pallet, "D111", key="k")
    assert (Move.objects.get().status, places(pallet)) == ("COMPENSATION_REQUIRED", {"D111", "RECEIVING"})
    stock_is_down()
    assert site.move(pallet, "D111", key="k").status == "LOCAL_COMMITTED"
    assert (places(pallet), physical(pallet).operations.filter(operation_type="MOVE").count()) == ({"D111"}, 1)


def test_scene_compensation_is_refused_after_later_work(site, stock_is_down, time):
    pallet = site.received()
    with refused("MOVE_IN_PROGRESS"):
        site.move(pallet, "D111")
    gateway.transition(by(None), "later", pallet.pk, version=2, target_id=site.slot("D112").pk)
    stock_is_down()
    time.advance(minutes=1)
    assert (Move.objects.get().status, physical(pallet).location) == ("RECONCILIATION_REQUIRED", site.slot("D112"))
    commands.repair_pallet(by(site.boss), RepairCase.objects.get(), location_code="D112", reason="Seen there")
    assert (Move.objects.get().status, places(pallet)) == ("REPAIRED", {"D112"})
    assert_consistent()


def test_scene_a0_is_missing_or_its_code_is_taken():
    site = Site()
    pallet = site.received()
    site.platform().get(f"warehouse-admin/{site.warehouse.pk}/locations")
    signed_in(site.boss).get(record_url(site.warehouse))
    corrupt(site.warehouse, receiving_enabled=False)
    assert suggested(site, pallet) == ["A0_NOT_READY"]
    assert not Location.objects.filter(location_code="A0").exists()
    corrupt(site.warehouse, receiving_enabled=True)
    site.warehouse.locations.create(location_code="A0", zone_code="OLD", enabled=False)
    assert suggested(site, pallet) == ["A0_CONFLICT"]
    with refused("A0_CONFLICT"):
        site.move(pallet, "A0")


@pytest.mark.parametrize(
    ("command", "inputs"),
    [
        (slots.edit_location, {"location_code": "NEW", "zone_code": "DRY"}),
        (slots.edit_location, {"location_code": "D111", "zone_code": "COLD"}),
        (slots.disable_location, {"reason": "x"}),
        (slots.report_blocked, {"reason": "x"}),
        (slots.delete_location, {}),
    ],
)
def test_scene_a_slot_in_use_is_not_changed_and_the_pallet_is_named(site, command, inputs):
    site.received("P77", at="D111")
    with refused("LOCATION_IN_USE") as refusal:
        command(by(site.boss), site.slot("D111"), **inputs)
    assert "P77" in refusal.value.message
    site.ship()  # Until its lock is released, the physical pallet alone keeps the slot.
    with refused("LOCATION_IN_USE"):
        command(by(site.boss), site.slot("D111"), **inputs)
    run_jobs()
    command(by(site.boss), site.slot("D111"), **inputs)
    assert_consistent()


def test_the_database_itself_refuses_what_must_not_be(site):
    site.received(at="D111")
    other, a0 = site.received(at="D112"), physical(site.received(at="A0")).location
    twin = {
        name: getattr(a0, name) for name in ("zone_code", "location_type", "shared_overflow", "status", "max_load_kg")
    }
    for write in (
        lambda: Pallet.objects.filter(pk=other.pk).update(location=site.slot("D111")),
        lambda: site.warehouse.locations.create(location_code="A0", **twin),
        lambda: site.warehouse.locations.create(location_code="A1", **twin),
        lambda: corrupt(site.slot("D111"), shared_overflow=True),
        lambda: corrupt(site.slot("D111"), location_type="STORAGE"),
        lambda: corrupt(a0, shared_overflow=False),
        lambda: corrupt(a0, status="OCCUPIED"),
        lambda: corrupt(a0, enabled=False),
        lambda: corrupt(a0, customer_id=7),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            write()


def test_a_slot_of_one_customer_fails_closed(site):
    pallet = site.received()
    corrupt(site.slot("D111"), customer_id=site.acme.pk)
    assert suggested(site, pallet) == ["D112"]
    reply = site.platform().post(
        f"inventory/pallets/{pallet.pk}/move", {"locationCode": "D111", "reason": "x", **seen(pallet)}
    )
    assert reply.json()["code"] == "LOCATION_INCONSISTENT"
