from decimal import Decimal

import pytest

from tests.factories import FarmFactory, funded_buyer
from tests.farm import either_kind, rights
from tests.helpers import Api, by, corrupt, statements

pytestmark = pytest.mark.django_db


def test_a_buyer_browses_orders_pays_and_sees_their_plot_but_nothing_internal():
    plot = rights.plot(longitude=Decimal("119.1234567"), latitude=Decimal("30.7654321"), location_note="By the well")
    corrupt(plot.farm, detail_address="SECRET lane", manager_name="SECRET person")
    plan = rights.land_plan(plot, sale_capacity=3)
    rights.land_plan(plot, publish=False)
    FarmFactory()
    farms, plans = Api().get("farms"), Api().get("land-plans", {"farm": plot.farm_id})
    ((farm,), (offer,)) = farms.json()["results"], plans.json()["results"]
    assert (farm["longitude"], farm["coordinate_system"]) == ("119.8700000", "GCJ02")
    assert (offer["left_qty"], offer["terms"]["promised_qty"], offer["terms"]["price"]) == ("3", "100.000", "1000.00")

    api = Api(funded_buyer())
    body = {"plan_id": offer["id"], "crop_id": offer["crops"][0]["id"], "plan_version": offer["version"]}
    order, again = (api.post("land-orders", body, key="once") for _time in range(2))
    assert (order.status_code, order.json(), order.json()["plot"]) == (201, again.json(), None)
    assert order.json()["actions"] == ["pay", "cancel_unpaid"]
    paid = api.post(f"group-orders/{order.json()['group_order']['id']}/pay", {"method": "balance"})
    assert paid.json()["orders"][0]["lines"][0]["goods"]["product_name"] == plan.name

    path = f"land-orders/{order.json()['id']}"
    reservation = rights.reserve(plan.rights.get(), plot)
    assert [api.get(path).json()[name] for name in ("plot", "history", "actions")] == [None, [], ["cancel"]]
    rights.confirm(reservation)
    mine = api.get(path)
    assert (mine.json()["plot"]["plot_no"], mine.json()["plot"]["location_note"]) == (plot.plot_no, "By the well")
    assert (mine.json()["terms"], mine.json()["actions"]) == (offer["terms"], ["give_up", "end_early"])
    for reply in (farms, plans, mine, api.get("land-orders")):
        assert not [secret for secret in ("SECRET", "119.123", "30.765") if secret in reply.text]
    stranger = Api(funded_buyer())
    assert [stranger.get(path).status_code, stranger.post(f"{path}/end-early", {"reason": "x"}).status_code] == [
        404
    ] * 2
    assert Api().get(path).status_code == 401


def test_my_animal_and_my_shares():
    animal, batch, api = rights.animal(), rights.breeding_batch(), Api(buyer := funded_buyer())
    plans = [rights.adoption_plan(animal), rights.adoption_plan(batch, share_qty=2, sale_capacity=2)]
    assert [plan["terms"]["share_qty"] for plan in api.get("adoption-plans").json()["results"]] == ["2", "1"]
    right = rights.allocated_right(plans[0], animal, buyer)
    rights.allocated_right(plans[1], batch, buyer)
    other = rights.animal(animal.enclosure)
    rights.confirm(either_kind.reserve_replacement(by(None), right, asset=other, reason="It fell ill"))
    assert api.post("adoption-orders", {"plan_id": plans[1].pk}).json()["animal"] is None
    with statements() as seen:
        _unpaid, shares, single = api.get("adoption-orders").json()["results"]
    assert len(seen) <= 10
    assert (shares["animal"], shares["breeding_batch"]["name"]) == (None, batch.name)
    assert (single["animal"]["ear_tag"], single["breeding_batch"]) == (other.ear_tag, None)
    assert [past["replacement_reason"] for past in single["history"]] == ["", "It fell ill"]


def test_a_buyer_asks_what_a_refund_would_pay_then_requests_and_withdraws_it():
    animal = rights.animal()
    right = rights.allocated_right(rights.adoption_plan(animal), animal)
    api, path = Api(right.user), f"adoption-orders/{right.pk}"
    assert api.get(f"{path}/refund-quote", {"kind": "give_up", "quantity": "30"}).json()["amount"] == "180.00"
    assert api.get(f"{path}/refund-quote", {"kind": "end_early"}).json()["amount"] == "996.00"
    assert api.get(f"{path}/refund-quote", {"kind": "cancel"}).json()["code"] == "ILLEGAL_STATE"
    for quantity in ("0.0001", "-1", "NaN", "1e30", "", [1]):
        assert api.post(f"{path}/give-up", {"quantity": quantity, "reason": "Too much"}).status_code == 400
    asked = api.post(f"{path}/give-up", {"quantity": "30", "reason": "Too much"}).json()
    (refund,) = asked["refunds"]
    assert (refund["amount"], refund["status"], asked["actions"]) == ("180.00", "pending_review", [])
    assert api.post(f"after-sales/{refund['after_sale_id']}/withdraw").status_code == 200
    assert api.post(f"{path}/end-early", {"reason": "Moving"}).json()["refund_pending_qty"] == "100.000"
