import pytest

from apps.core.scopes.models import Grant
from apps.overseas.inventory.models import Carton, InboundPlan, OutboundOrder, PickTask, Position, StockPallet
from apps.overseas.resources.models import Location, Pallet, ResourceLock
from tests.helpers import assert_consistent, corrupt, findings

CASES = [
    ("slots_are_occupied_by_one_pallet", Location, {"status": "IDLE"}, Location),
    ("slots_are_occupied_by_one_pallet", Location, {"customer_id": 5}, Location),
    ("pallets_stand_where_their_last_operation_left_them", Pallet, {"location": None}, Pallet),
    ("positions_equal_their_flows", Position, {"available_qty": 99}, Position),
    ("positions_equal_their_flows", Position, {"missing_qty": 1}, Position),
    ("damaged_and_missing_units_are_on_hold", Position, {"damaged_qty": 1}, Position),
    ("orders_lack_what_was_not_found", OutboundOrder, {"short_qty": 1}, OutboundOrder),
    ("orders_leave_with_their_load", OutboundOrder, {"status": "DISPATCHED"}, OutboundOrder),
    ("positions_match_their_cartons_and_picks", PickTask, {"picked_qty": 1}, Position),
    ("receipts_equal_posted_cartons", Carton, {"received_qty": 99}, InboundPlan),
    ("pallet_positions_agree_or_await_repair", ResourceLock, {"location": None}, StockPallet),
    ("pallet_positions_agree_or_await_repair", StockPallet, {"needs_repair": True}, StockPallet),
]


@pytest.mark.parametrize(("check", "model", "values", "named"), CASES)
def test_a_corrupted_row_is_named(site, check, model, values, named):
    site.received(at="D111")
    site.load(site.picked("MUG 4"))
    assert_consistent()
    corrupt(model.objects.earliest("pk"), **values)
    assert findings()[check][0].startswith(f"{named._meta.db_table} #{named.objects.earliest('pk').pk} ")


def test_a_duty_without_its_grant_is_named(site):
    Grant.stored.filter(user=site.worker).delete()
    assert findings()["grants_mirror_duties"][0].startswith("eb_farm_service_scope")
