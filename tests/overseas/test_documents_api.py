"""Plans, orders and stock for other programs."""

import pytest

from apps.overseas.inventory.commands import create_plan
from apps.overseas.inventory.models import InboundPlan, OutboundOrder
from tests.factories import staff
from tests.helpers import corrupt, signed_in, submit
from tests.overseas.site import Site

OWNER = {"warehouseCode": "lax1", "customerCode": " acme"}
MUGS = {"skuCode": "mug", "quantity": "4"}
PLANS, ORDERS = "inventory/inbound-plans", "inventory/outbound-orders"
BODIES = {
    PLANS: {**OWNER, "containerNo": "n1", "lines": [{**MUGS, "cartonCode": "c1"}, MUGS]},
    ORDERS: {**OWNER, "reference": "N1", "shipTo": "Ontario, CA", "lines": [MUGS, MUGS]},
}


@pytest.mark.parametrize(
    ("path", "duplicate", "key", "lines"),
    [
        (PLANS, "DUPLICATE_CONTAINER", "goods", {"expectedQty": "8", "receivedQty": "0", "damagedQty": "0"}),
        (ORDERS, "DUPLICATE_REFERENCE", "lines", {"orderedQty": "8", "pickedQty": "0", "shortQty": "0"}),
    ],
)
def test_a_document_is_created_once_read_and_cancelled(site, path, duplicate, key, lines):
    api, body = site.platform(), BODIES[path]
    first, retried = (api.post(path, body, key="k") for _ in range(2))
    assert (first.status_code, retried.status_code, retried.json()) == (201, 201, first.json())
    pk = first.json()["id"]
    assert api.post(path, {**body, "lines": [MUGS]}, key="k").json()["code"] == "IDEMPOTENCY_CONFLICT"
    repeated = api.post(path, body).json()
    assert (repeated["code"], repeated["details"]["id"]) == (duplicate, pk)
    assert api.post(path, {**body, "allowDuplicate": True}).status_code == 201
    assert api.get(f"{path}/{pk}").json()[key] == [{"skuCode": "MUG", **lines}]
    assert api.post(f"{path}/{pk}/cancel", {"reason": "Twice"}).json()["status"] == "CANCELLED"
    found = [api.get(path, {"code": "n1", "customerCode": code}).json()["results"] for code in ("acme", "BETA")]
    assert list(map(len, found)) == [2, 0]


@pytest.mark.parametrize(("path", "limit"), [(PLANS, 5000), (ORDERS, 500)])
def test_a_bad_document_is_refused_whole(site, path, limit):
    api, body = site.platform(), BODIES[path]
    Site(code="HAM1")
    corrupt(site.beta, is_active=False)
    for change, status in (
        ({"warehouseCode": "HAM1"}, 404),
        ({"customerCode": "NONE"}, 404),
        ({"customerCode": "BETA"}, 409),
        ({"lines": []}, 400),
        ({"lines": [MUGS] * (limit + 1)}, 400),
        ({"lines": [{**MUGS, "quantity": "0"}]}, 400),
        ({"lines": [{**MUGS, "quantity": 1.5}]}, 400),
    ):
        assert api.post(path, body | change).status_code == status, change
    unknown = api.post(path, {**body, "lines": [MUGS, {**MUGS, "skuCode": "VASE"}]}).json()
    assert unknown["details"] == [{"row": 2, "message": "This customer has no enabled SKU VASE."}]
    assert site.platform(staff("reviewer")).post(path, body).status_code == 403
    assert (InboundPlan.objects.count(), OutboundOrder.objects.count()) == (0, 0)


def test_a_carton_that_is_listed_twice_is_named(site):
    reply = site.platform().post(PLANS, {**BODIES[PLANS], "lines": [{**MUGS, "cartonCode": code} for code in "aBA"]})
    assert ([problem["row"] for problem in reply.json()["details"]], InboundPlan.objects.count()) == ([1, 3], 0)


def test_stock_and_a_short_order_are_read_within_the_callers_scope(site):
    site.received(at="D111"), site.received(at="D112"), Site(code="HAM1").received()
    api, order = site.platform(), site.short("MUG 5")
    (row,) = api.get("inventory/stock", {"inStock": "true"}).json()["results"]
    names = ("warehouseCode", "customerCode", "skuCode", "onHandQty", "availableQty", "missingQty", "pickedQty")
    assert [row[name] for name in names] == ["LAX1", "ACME", "MUG", "20", "15", "3", "2"]
    (empty,) = api.get("inventory/stock", {"warehouseCode": "lax1", "customerCode": "beta", "skuCode": "mug"}).json()[
        "results"
    ]
    assert empty["onHandQty"] == "0"
    lines = api.get(f"{ORDERS}/{order.pk}").json()["lines"]
    assert lines == [{"skuCode": "MUG", "orderedQty": "5", "pickedQty": "2", "shortQty": "3"}]


@pytest.mark.parametrize("path", [PLANS, ORDERS])
def test_a_program_is_told_what_to_change(site, path):
    api, body = site.platform(), BODIES[path]
    assert list(api.post(path, {**body, "expected_on": "2030-01-01"}).json()["details"]) == ["expected_on"]
    assert "qty" in api.post(path, {**body, "lines": [{**MUGS, "qty": 1}]}).json()["message"]
    assert "import" not in api.post(path, {**body, "lines": [{**MUGS, "skuCode": "VASE"}]}).json()["message"]
    assert "CANCELLED" in api.get(path, {"status": "dispatched"}).json()["message"]
    api.post(path, body)
    assert "allowDuplicate" in api.post(path, body).json()["message"]


def test_a_container_is_the_same_with_any_separators(site):
    api, plan = site.platform(), site.plan()
    corrupt(plan, container_no="KITU-1234567")
    for code in ("KITU1234567", "kitu123456-7", "KITU 123456 7"):
        assert api.post(PLANS, {**BODIES[PLANS], "containerNo": code}).json()["code"] == "DUPLICATE_CONTAINER"
        assert [row["id"] for row in site.pda().get("inbound-plans", {"code": code}).json()["results"]] == [plan.pk]
    typed = {"customer": site.acme.pk, "container_no": "KITU 123456 7", "lines": "MUG 1 1"}
    assert plan.plan_no in submit(signed_in(site.boss), create_plan, **typed).context["form"].non_field_errors()[0]
