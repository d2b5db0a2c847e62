"""The server's own guards against slips on the floor, and the PDA's work on stock."""

import pytest

from apps.attachments.evidence.binding import evidence_of
from apps.attachments.evidence.reading import read_evidence
from apps.overseas.inventory import commands
from apps.overseas.inventory.admin import photos
from apps.overseas.inventory.commands.damage import photograph_carton
from apps.overseas.inventory.models import Carton, Move, StockPallet
from apps.overseas.inventory.moving import saga
from tests.attachments.files import posted
from tests.helpers import Time, assert_consistent, by, fresh, record_url, refused, signed_in, submit
from tests.overseas.site import Site, buckets

pytestmark = pytest.mark.django_db


@pytest.fixture
def site():
    return Site("D111", "D112")


def stacking(site, cartons="MUG 2 24"):
    plan = site.plan(cartons)
    commands.add_pallet(by(site.worker), plan, pallet_code="P1")
    return plan


def test_no_other_label_becomes_a_pallet(site):
    site.acme.skus.filter(code="LAMP").update(barcode="6901234567892")
    plan, other, position = site.plan(), site.plan(customer=site.beta), site.received("P1").positions.get()
    mistaken = {
        "container": (plan.container_no, other.container_no, "MSKU1234565"),
        "product": ("MUG", "6901234567892"),
        "carton": (plan.cartons.get().carton_code, other.cartons.get().carton_code),
        "slot": ("D111", "A0"),
        "plan or an order": (plan.plan_no, site.order().order_no),
    }
    for kind, codes in mistaken.items():
        for code in codes:
            reply = site.pda().post(f"inbound-plans/{plan.pk}/add-pallet", {"palletCode": code}).json()
            assert (reply["code"], kind in reply["message"]) == ("INVALID_INPUT", True), code
    with refused("INVALID_INPUT"):
        commands.split(by(site.worker), position, quantity=1, reason="Why", pallet_code="MUG")
    assert list(StockPallet.objects.values_list("pallet_code", flat=True)) == ["P1"]


def test_a_pallet_that_carried_goods_stays_one_when_a_sku_takes_its_code(site):
    site.received("1001")
    site.acme.skus.create(code="1001", name="Bowl")
    assert str(commands.add_pallet(by(site.worker), site.plan(), pallet_code="1001")) == "1001"


def test_no_other_label_becomes_an_unlisted_carton(site):
    plan = stacking(site)
    for code in ("P1", "MUG", "D111", site.plan(customer=site.beta).cartons.get().carton_code):
        with refused("INVALID_INPUT"):
            commands.scan_carton(by(site.worker), plan, pallet_code="P1", carton_code=code, sku_code="MUG", quantity=5)


@pytest.mark.parametrize(("quantity", "asked"), [(18, False), (30, False), (17, True), (31, True), (20002, True)])
def test_a_large_difference_is_booked_only_when_confirmed(site, quantity, asked):
    plan = stacking(site)
    if asked:
        with refused("LARGE_DIFFERENCE"):
            site.scan(plan, "P1", quantity=quantity)
        assert buckets(site.pallet("P1")) == {}
    site.scan(plan, "P1", quantity=quantity, confirm_difference=asked)
    assert buckets(site.pallet("P1")) == {"receiving": quantity}


def test_an_unlisted_carton_is_compared_with_the_listed_ones_and_only_a_yes_confirms(site):
    site.acme.skus.filter(code="MUG").update(barcode="6901234567892")
    path, body = f"inbound-plans/{stacking(site).pk}/scan", {"palletCode": "P1", "cartonCode": "X1"}

    def scan(sku, quantity, sure=None):
        reply = site.pda().post(path, {**body, "skuCode": sku, "quantity": quantity, "confirmDifference": sure})
        return reply.json().get("code")

    assert [scan("MUG", 240, sure) for sure in (None, False, 0, "no")] == ["LARGE_DIFFERENCE"] * 4
    assert (scan("LAMP", 20002), scan("MUG", 240, "perhaps")) == ("LARGE_DIFFERENCE", "INVALID_INPUT")
    assert scan("6901234567892", 3) is None


def test_a_scan_is_corrected_only_on_its_own_pallet_and_until_it_is_posted(site):
    plan = stacking(site)
    commands.add_pallet(by(site.worker), plan, pallet_code="P2")
    again = {"carton_code": site.scan(plan, "P1").carton_code, "recount": True, "quantity": 20, "damaged_qty": 4}
    with refused("CARTON_REPEATED"):
        commands.scan_carton(by(site.worker), plan, pallet_code="P2", **again)
    commands.scan_carton(by(site.worker), plan, pallet_code="P1", **again)
    receipt = site.pda().post(f"inbound-plans/{plan.pk}/post-pallet", {"palletCode": "P1"}).json()["receipt"]
    assert receipt == {"cartonCount": "1", "receivedQty": "20", "damagedQty": "4"}
    commands.add_pallet(by(site.worker), plan, pallet_code="P1")
    with refused("CARTON_REPEATED"):
        commands.scan_carton(by(site.worker), plan, pallet_code="P1", **again)
    assert buckets(site.pallet("P1")) == {"available": 16, "hold": 4}
    assert_consistent()


def test_an_empty_pallet_is_not_called_posted(site):
    plan = stacking(site)
    commands.add_pallet(by(site.worker), plan, pallet_code="P2")
    assert site.pda().post(f"inbound-plans/{plan.pk}/post-pallet", {"palletCode": "P1"}).json()["receipt"] is None
    office = signed_in(site.boss)
    submit(office, commands.post_pallet, plan, pallet_code="P2")
    assert "No stock has changed" in office.get(record_url(plan)).content.decode()


def test_a_finished_plan_is_reopened_for_a_late_carton(site):
    plan = stacking(site)
    site.scan(plan, "P1")
    commands.post_pallet(by(site.worker), plan, pallet_code="P1")
    commands.complete_plan(by(site.worker), plan, accept_shortage=True)
    (missing,) = site.pda().get("cartons", {"planId": plan.pk, "status": "MISSING"}).json()["results"]

    commands.reopen_plan(by(site.worker), plan, reason="Behind the door")
    assert fresh(plan).completed_at is None
    commands.add_pallet(by(site.worker), plan, pallet_code="P1")
    assert site.scan(plan, "P1").carton_code == missing["cartonCode"]
    commands.post_pallet(by(site.worker), plan, pallet_code="P1")
    commands.complete_plan(by(site.worker), plan)
    assert buckets(site.pallet("P1")) == {"available": 48}
    assert_consistent()


def test_a_reused_pallet_lists_only_the_cartons_of_its_present_load(site):
    pallet = site.received("P1", at="D111")
    site.ship()
    Time().advance(minutes=1)
    site.received("P1", "LAMP 2 5")
    listed = site.pda().get("cartons", {"palletId": pallet.pk}).json()["results"]
    assert [carton["skuCode"] for carton in listed] == ["LAMP", "LAMP"]


def test_photos_of_damage_reach_the_office_and_outlive_an_undone_carton(site):
    plan, pda, elsewhere = stacking(site), site.pda(), Site(code="NYC1")
    unlisted = {"pallet_code": "P1", "carton_code": "X1", "sku_code": "MUG", "quantity": 5}
    carton = commands.scan_carton(by(site.worker), plan, **unlisted)
    elsewhere.hire(user=site.worker)

    def photograph(path, warehouse=site.warehouse):
        upload = {"file": posted(), "scope_object_type": "overseas_warehouse", "scope_object_id": warehouse.pk}
        return pda.post(f"{path}/photos", {"evidence": [pda.post("evidence", upload, format="multipart").json()["id"]]})

    assert pda.post(f"cartons/{carton.pk}/photos", {"evidence": []}).status_code == 400
    assert photograph(f"cartons/{carton.pk}", elsewhere.warehouse).json()["code"] == "EVIDENCE_MISMATCH"
    photograph(f"cartons/{carton.pk}")
    photograph(f"pallets/{carton.pallet_id}")
    office = signed_in(site.boss)
    for row, of in ((carton, carton), (plan, carton), (carton.pallet, carton), (carton.pallet, carton.pallet)):
        address = f"/evidence/{evidence_of(of).get().pk}"
        assert address in office.get(record_url(row)).content.decode()
        assert office.get(address, follow=True).status_code == 200

    assert all("Carton X1</figcaption>" in office.get(record_url(row)).text for row in (plan, carton.pallet))

    commands.undo_scan(by(site.worker), plan, carton_code="X1")
    assert evidence_of(plan).count() == 1
    assert_consistent()


def test_a_cartons_photo_leaves_its_pallet_with_the_load(site):
    pallet = site.received(at="D111")
    photograph_carton(by(site.boss), Carton.objects.get(), evidence=[read_evidence(posted())])
    assert len(photos.of_pallet(pallet)) == 1
    site.ship()
    assert photos.of_pallet(pallet) == []


def test_a_zone_shows_what_is_still_to_count_and_stale_figures_are_refused(site):
    first, second = site.received("P1", at="D111"), site.received("P2", at="D112")
    pda = site.pda()

    def sheet(code):
        return pda.get(f"warehouses/{site.warehouse.pk}/count-sheet", {"code": code}).json()

    (line,) = sheet("d111")["lines"]
    commands.hold(by(site.boss), first.positions.get(), quantity=1, reason="Damp")
    stale = pda.post(f"positions/{line['id']}/count", {"countedQty": 10, "version": line["version"]})
    assert stale.json()["code"] == "VERSION_CONFLICT"
    assert pda.post(f"positions/{line['id']}/count", {"countedQty": 10}).json()["status"] == "COMPLETED"

    zone = sheet("DRY")
    assert [(line["palletCode"], line["counted"]) for line in zone["lines"]] == [(str(second), False), ("P1", True)]
    assert (zone["isZone"], zone["countedCount"], sheet("P2")["lineCount"]) == (True, 1, 1)
    Time().skip(hours=25)
    pda = site.pda()
    assert (sheet("DRY")["countedCount"], sheet("NOWHERE")["code"]) == (0, "NOT_FOUND")


def test_a_move_that_is_stuck_is_not_reported_as_refused(site, monkeypatch):
    pallet, pda = site.received("P1"), site.pda()
    body = {"locationCode": "D111", "palletVersion": pda.get(f"pallets/{pallet.pk}").json()["palletVersion"]}
    with monkeypatch.context() as patch:
        patch.setattr(saga, "_commit", lambda ctx, move: 1 / 0)
        assert pda.post(f"pallets/{pallet.pk}/move", body, key="mine").json()["details"]["pending"] is True
        assert "pending" not in pda.post(f"pallets/{pallet.pk}/move", body, key="another").json()["details"]
    assert pda.post(f"pallets/{pallet.pk}/move", body, key="mine").json()["status"] == Move.objects.get().status
    assert Move.objects.get().status == "LOCAL_COMMITTED"
