"""Several orders on one vehicle, and orders that leave short."""

import pytest

from apps.overseas.inventory import commands, shipping
from apps.overseas.inventory.models import LoadPlan
from tests.helpers import assert_consistent, by, corrupt, fresh, record_url, refused, signed_in, submit
from tests.overseas.site import Site, buckets, physical


def test_two_customers_orders_are_planned_in_the_office_and_leave_by_the_pda(site):
    mugs, lamps = site.received(at="D111"), site.received(cartons="LAMP 1 5", customer=site.beta, at="D112")
    first, second = site.picked("MUG 4", reference="so-1"), site.picked("LAMP 5", site.beta)
    office, pda = signed_in(site.boss), site.pda()
    submit(office, commands.create_load, warehouse=site.warehouse.pk, vehicle="Truck 9")
    load = LoadPlan.objects.get()
    assert pda.post(f"loads/{load.pk}/depart").json()["code"] == "LOAD_EMPTY"
    assert submit(office, commands.add_orders, load, orders=[first.pk, second.pk]).status_code == 302

    assert f"{record_url(second)}do/OS_LOAD_REMOVE/" in office.get(record_url(load)).text
    (listed,) = pda.get("loads", {"warehouseId": site.warehouse.pk, "status": "PLANNED", "code": "TRUCK 9"}).json()[
        "results"
    ]
    assert (listed["loadNo"], listed["orderCount"], listed["loadedCount"]) == (load.load_no, 2, 0)
    loaded = pda.post(f"loads/{load.pk}/load-order", {"code": " ＳＯ-1"}).json()
    assert (loaded["status"], loaded["vehicle"], loaded["load"]["id"]) == ("LOADED", "Truck 9", load.pk)
    assert [order["status"] for order in pda.get(f"loads/{load.pk}").json()["orders"]] == ["LOADED", "PICKED"]
    early = pda.post(f"loads/{load.pk}/depart").json()
    assert (early["code"], second.order_no in early["message"]) == ("ORDERS_NOT_LOADED", True)
    pda.post(f"loads/{load.pk}/load-order", {"code": second.order_no.lower()})
    assert [pda.post(f"loads/{load.pk}/depart", key="k").json()["status"] for _ in range(2)] == ["DISPATCHED"] * 2

    assert (buckets(mugs), buckets(lamps), fresh(lamps).in_use) == ({"available": 6}, {}, False)
    manifest = office.get(f"{record_url(load)}manifest/").text
    assert all(text in manifest for text in ("Truck 9", first.order_no, second.order_no, "Orders: 2. Units: 9."))
    assert_consistent()


@pytest.mark.parametrize("reason", ["RECONCILIATION_REQUIRED", "PUTAWAY_PENDING"])
@pytest.mark.parametrize("step", ["plan", "load", "depart"])
def test_a_doubtful_or_pending_pallet_stops_the_whole_step(site, step, reason):
    sound, pallet = site.received(at="D111"), site.received(cartons="LAMP 1 5", at="D112")
    orders, load, boss = [site.picked(), site.picked("LAMP 5")], site.load(), by(site.boss)
    steps = {
        "plan": lambda: commands.add_orders(boss, load, orders=orders),
        "load": lambda: [commands.load_order(boss, load, code=order.order_no) for order in reversed(orders)],
        "depart": lambda: commands.dispatch_load(boss, load),
    }
    for earlier in list(steps)[: list(steps).index(step)]:
        steps[earlier]()
    corrupt(physical(pallet).locks.get(), location=site.slot("D111"))
    if reason == "PUTAWAY_PENDING":
        case = commands.report_misplaced(boss, pallet, reason="x")
        commands.repair_pallet(boss, case, location_code="RECEIVING", reason="x")
    with refused(reason):
        steps[step]()
    assert (fresh(load).status, buckets(sound)) == ("PLANNED", {"picked": 10})
    if step == "plan":
        dialog = signed_in(site.boss).get(f"{record_url(load)}do/OS_LOAD_ADD/").text
        assert [order.order_no in dialog for order in orders] == [True, False]


def test_only_allocated_orders_of_its_own_warehouse_join_a_load_and_only_so_many(site, monkeypatch):
    abroad, boss = Site("H1", code="HAM1"), by(site.boss)
    site.received(at="D111"), abroad.received(at="H1")
    planned, free, load = site.picked("MUG 1"), site.picked("MUG 1"), site.load()
    site.load(planned)
    for code, order in (("ILLEGAL_STATE", site.order()), ("ORDER_ON_LOAD", planned), ("NOT_FOUND", abroad.picked())):
        with refused(code):
            commands.add_orders(boss, load, orders=[free, order])
    assert list(shipping.plannable(load)) == [free]
    with refused("NOT_FOUND"):
        commands.create_load(boss, warehouse=abroad.warehouse, vehicle="T1")
    monkeypatch.setattr(LoadPlan, "MAX_ORDERS", 1)
    with refused("INVALID_INPUT"):
        commands.add_orders(boss, load, orders=[free, planned])


def test_a_scan_loads_only_a_picked_order_of_this_vehicle_once(site):
    site.received(at="D111")
    worker, twins = by(site.worker), [site.picked("MUG 1", reference="TWIN"), site.picked("MUG 1")]
    corrupt(twins[1], reference="twin")
    unpicked, other, loose = commands.allocate(worker, site.order("MUG 1")), site.picked("MUG 1"), site.picked("MUG 1")
    load, _another = site.load(*twins, unpicked), site.load(other, vehicle="T2")
    commands.load_order(worker, load, code=twins[0].order_no)
    for code, scanned in (
        ("ORDER_ALREADY_LOADED", twins[0].order_no),
        ("ORDER_AMBIGUOUS", "TWIN"),
        ("ORDER_NOT_PICKED", unpicked.order_no),
        ("ORDER_ON_LOAD", other.order_no),
        ("ORDER_NOT_ON_LOAD", loose.order_no),
    ):
        with refused(code):
            commands.load_order(worker, load, code=scanned)


def test_a_planned_order_leaves_alone_only_once_it_is_off_its_load(site):
    site.received(at="D111")
    boss, orders = by(site.boss), [site.picked("MUG 1") for _ in range(2)]
    dropped = commands.allocate(boss, site.order("MUG 1"))
    load = site.load(*orders, dropped)
    assert commands.cancel_order(boss, dropped, reason="x").load_plan is None
    with refused("ORDER_ON_LOAD"):
        commands.load(boss, orders[0], vehicle="T1")
    for order in orders:
        assert commands.load(boss, order, vehicle="t9").vehicle == "T9"
    with refused("ORDER_ON_LOAD"):
        commands.dispatch(boss, orders[0])
    commands.remove_from_load(boss, orders[0])
    commands.cancel_load(boss, load, reason="Flat tyre")
    assert {(order.status, order.load_plan, order.vehicle) for order in map(fresh, orders)} == {("PICKED", None, "")}
    assert commands.dispatch(boss, commands.load(boss, orders[0], vehicle="T1")).status == "DISPATCHED"
    assert_consistent()


@pytest.mark.parametrize("on_a_load", [False, True])
def test_a_short_order_leaves_only_when_confirmed_and_is_flagged(site, on_a_load):
    pallet, order, pda, office = site.received(at="D111"), site.short(), site.pda(), signed_in(site.boss)
    leaving = site.load(order) if on_a_load else order
    commands.load(by(site.worker), order, vehicle="T9")
    path, code = ("loads", "OS_LOAD_DISPATCH") if on_a_load else ("outbound-orders", "OS_ORDER_DISPATCH")
    refusal = pda.post(f"{path}/{leaving.pk}/depart").json()
    assert (refusal["code"], "lacks 3 units of MUG" in refusal["message"]) == ("ORDER_SHORT", True)
    assert refusal["details"] == {"shortages": [{"orderNo": order.order_no, "skuCode": "MUG", "shortQty": "3"}]}
    assert buckets(pallet) == {"hold": 3, "picked": 7}
    assert "Let the goods leave short" in office.get(f"{record_url(leaving)}do/{code}/").text

    assert pda.post(f"{path}/{leaving.pk}/depart", {"acceptShort": True}).json()["status"] == "DISPATCHED"
    seen = pda.get(f"outbound-orders/{order.pk}").json()
    assert (seen["shortQty"], seen["shortages"]) == ("3", [{"skuCode": "MUG", "shortQty": "3"}])
    assert "3 short" in office.get("/admin/inventory/outboundorder/?short=1").text
    assert "lacks 3 units of MUG" in office.get(record_url(leaving)).text
    assert "<td>10</td><td>7</td><td><b>3</b></td>" in office.get(f"{record_url(leaving)}manifest/").text
    assert_consistent()


def test_a_loaded_order_that_is_made_up_from_other_stock_is_no_longer_short(site):
    site.received(at="D111"), site.received(at="D112")
    worker = by(site.worker)
    order = commands.allocate(worker, commands.load(worker, site.short(), vehicle="T1"))
    task = order.tasks.get(status="PENDING")
    commands.pick(worker, task, pallet_code=str(task.pallet), quantity=3)
    assert commands.dispatch(worker, commands.load(worker, order, vehicle="T1")).short_qty == 0
