"""Slips at the dock, and work that overlaps in an unlucky order."""

from datetime import date

import pytest

from apps.accounts.models import ServiceProfile
from apps.overseas.inventory import claiming, commands, gateway, lists, opening_stock
from apps.overseas.inventory.models import Move
from apps.overseas.resources.commands import edit_location
from tests.factories import staff
from tests.helpers import assert_consistent, by, refused
from tests.overseas.site import Site, buckets

OPENING = [lists.OpeningStock(2, "P1", "D111", "ACME", "MUG", 5, date(2024, 1, 1))]


@pytest.fixture
def site(db):
    return Site("D111", "D112", "D113")


def before_the_next(monkeypatch, name, rival):
    """Let `rival` act just before the next call of this gateway function."""
    real = getattr(gateway, name)

    def delayed(*args, **options):
        monkeypatch.setattr(gateway, name, real)
        rival()
        return real(*args, **options)

    monkeypatch.setattr(gateway, name, delayed)


def test_losing_good_units_does_not_free_damaged_ones(site):
    plan = site.plan()
    commands.add_pallet(by(site.worker), plan, pallet_code="P1")
    site.scan(plan, "P1", damaged_qty=2)
    commands.post_pallet(by(site.worker), plan, pallet_code="P1")
    position = site.pallet("P1").positions.get()
    with refused("INVALID_INPUT"):
        commands.count_position(by(site.boss), position, counted_qty=8)
    count = commands.count_position(by(site.boss), position, counted_qty=8, held_qty=2)
    commands.approve_count(by(staff("overseas")), count)
    assert buckets(site.pallet("P1")) == {"available": 6, "hold": 2}


def test_an_import_that_died_between_its_steps_can_be_sent_again(site, monkeypatch):
    def send():
        return commands.import_opening_stock(by(site.boss, request_id="k"), warehouse=site.warehouse, rows=OPENING)

    with monkeypatch.context() as dying:
        dying.setattr(claiming, "_release_unused", lambda *args: None)
        dying.setattr(opening_stock, "post", lambda *args: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            send()
    assert buckets(send()) == {"available": 5}
    assert_consistent()


def test_opening_stock_needs_an_enabled_sku(site):
    site.acme.skus.update(is_active=False)
    with pytest.raises(Exception, match="no enabled SKU MUG"):
        commands.import_opening_stock(by(site.boss), warehouse=site.warehouse, rows=OPENING)


def test_a_pallet_added_by_mistake_can_be_taken_off_before_the_container_arrives(site):
    pallet = site.received("P1", at="D111")
    plan = commands.create_plan(
        by(site.boss), customer=site.beta, container_no="X", lines=lists.typed_cartons("MUG 1 1")
    )
    commands.add_pallet(by(site.worker), plan, pallet_code="P1")
    commands.post_pallet(by(site.worker), plan, pallet_code="P1")
    assert site.move(pallet, "D112").status == "LOCAL_COMMITTED"


@pytest.mark.parametrize("code", ["D112", "A0", "RECEIVING"])
def test_a_slots_label_does_not_become_a_pallet(site, code):
    with refused("INVALID_INPUT"):
        commands.add_pallet(by(site.worker), site.plan(), pallet_code=code)


def test_a_pallet_frozen_for_relabelling_takes_no_goods(site):
    commands.start_relabelling(by(site.boss), site.received("P1", at="D111"), reason="New labels")
    with refused("PALLET_BUSY"):
        site.received("P1")
    assert_consistent()


def test_a_slot_recoded_after_it_was_scanned_is_refused(site, monkeypatch):
    pallet, resolve = site.received("P1"), gateway.resolve

    def resolve_then_recode(*args, **options):
        place = resolve(*args, **options)
        edit_location(by(site.boss), site.slot("D111"), location_code="Z9", zone_code="DRY")
        return place

    monkeypatch.setattr(gateway, "resolve", resolve_then_recode)
    with refused("LOCATION_NOT_FOUND"):
        site.move(pallet, "D111")
    assert_consistent()


def test_two_repairs_at_once_leave_a_case_open(site, monkeypatch):
    case = commands.report_misplaced(by(site.worker), site.received("P1", at="D111"), reason="Not there")

    def repair(code):
        return commands.repair_pallet(by(site.boss), case, reason="Found", location_code=code)

    before_the_next(monkeypatch, "restore", lambda: repair("D112"))
    with refused("ILLEGAL_STATE"):
        repair("D113")
    assert site.pallet("P1").needs_repair


def test_a_step_that_lands_after_its_move_was_rejected_opens_a_case(site, monkeypatch):
    pallet, occupant = site.received("P1"), site.received("P2", at="D111")

    def reject_it_and_free_the_slot():
        Move.objects.filter(pallet=pallet).update(lease_until=None)
        commands.resume_move(by(None), Move.objects.get(pallet=pallet))
        site.move(occupant, "D112")

    before_the_next(monkeypatch, "transition", reject_it_and_free_the_slot)
    with refused("LOCATION_OCCUPIED"):
        site.move(pallet, "D111")
    assert site.pallet("P1").needs_repair


def test_a_worker_without_mobile_access_reads_nothing(site):
    ServiceProfile.objects.update(mobile_enabled=False)
    assert site.platform(site.worker).get("inventory/pallets").status_code == 403


def test_an_oversized_id_is_bad_input(site):
    assert site.platform().get("inventory/moves", {"palletId": "9" * 22}).status_code == 400
