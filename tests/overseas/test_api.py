import base64
from io import BytesIO

import pytest
import segno
from django.contrib.auth.models import Permission
from PIL import Image

from apps.accounts.service.commands import choose_workspaces, revoke_duty
from apps.core.models import OutboxEvent
from tests.factories import BuyerFactory, staff
from tests.helpers import Api, by
from tests.overseas.site import Site, places, seen, state

pytestmark = pytest.mark.django_db


def move(api, pallet, target, **body):
    return api.post(
        f"pallets/{pallet.pk}/move", {"locationCode": target, "palletVersion": state(pallet).pallet_version, **body}
    )


def office_move(api, pallet, target, **body):
    return api.post(
        f"inventory/pallets/{pallet.pk}/move", {"locationCode": target, "reason": "x", **seen(pallet), **body}
    )


def holder(*codenames):
    user = staff()
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    return user


@pytest.mark.parametrize("scanned", ["d112", "D112\r", " D112 ", "Ｄ１１２"])
def test_every_spelling_of_a_scan_is_the_same_slot(site, scanned):
    found = site.pda().get(f"warehouses/{site.warehouse.pk}/lookup", {"code": scanned})
    assert found.json()["location"]["locationCode"] == "D112"
    assert move(site.pda(), site.received(), scanned).json()["target"]["locationCode"] == "D112"


def test_locations_are_created_edited_disabled_and_deleted(site):
    api, root = site.platform(), f"warehouse-admin/{site.warehouse.pk}/locations"
    created = api.post(root, {"locationCode": "e1", "zoneCode": "cold", "maxLoadKg": "800", "sharedOverflow": True})
    assert created.status_code == 201
    assert created.json().items() >= {"locationCode": "E1", "sharedOverflow": False, "status": "IDLE"}.items()
    for body, code in (
        ({"locationCode": "E1"}, "LOCATION_EXISTS"),
        ({"locationCode": "a0"}, "LOCATION_RESERVED"),
        ({"locationCode": "E 2"}, "INVALID_INPUT"),
        ({"locationCode": "E2", "locationType": "STORAGE"}, "INVALID_INPUT"),
        ({"locationCode": "E2", "locationType": "SHARED_OVERFLOW"}, "INVALID_INPUT"),
    ):
        assert api.post(root, {"zoneCode": "DRY", **body}).json()["code"] == code
    url, change = f"{api.root}{root}/{created.json()['id']}", {"locationCode": "E2", "zoneCode": "DRY"}
    assert api.put(url, {**change, "version": 9}, HTTP_IDEMPOTENCY_KEY="a").json()["code"] == "VERSION_CONFLICT"
    assert api.put(url, {**change, "locationType": "VIRTUAL"}, HTTP_IDEMPOTENCY_KEY="b").status_code == 400
    assert api.put(url, {**change, "version": 1}, HTTP_IDEMPOTENCY_KEY="c").json()["locationCode"] == "E2"
    assert api.post(f"{root}/{created.json()['id']}/disable", {"reason": "x"}).json()["enabled"] is False
    assert api.delete(url, HTTP_IDEMPOTENCY_KEY="d").status_code == 204
    site.received("P1", at="D111")
    assert [
        (row["locationCode"], row["palletCode"]) for row in api.get(root, {"zoneCode": "dry"}).json()["results"]
    ] == [("D111", "P1"), ("D112", None)]


def test_a_batch_gets_distinct_suggestions_and_a_result_for_each_pallet(site):
    pallets, api = [site.received() for _ in range(3)], site.platform()
    suggestions = api.post(f"warehouse-admin/{site.warehouse.pk}/suggestions", {"palletIds": [p.pk for p in pallets]})
    assert [row["location"]["locationCode"] for row in suggestions.json()] == ["D111", "D112", "A0"]
    items = [
        {"palletId": p.pk, "locationCode": code, **seen(p)}
        for p, code in zip(pallets, ("d111", "D111", "D112"), strict=True)
    ]
    first, again = (
        api.post("inventory/moves/batch", {"items": items, "reason": "x"}, key="k").json() for _ in range(2)
    )
    assert ([row["blockReason"] for row in first], first) == (["", "LOCATION_OCCUPIED", ""], again)
    assert api.get("inventory/moves", {"palletId": pallets[1].pk}).json()["results"][0]["status"] == "REJECTED"


def test_each_permission_opens_only_its_own_door(site):
    root = f"warehouse-admin/{site.warehouse.pk}/locations"
    site.add_slots("D113", "D114")
    doors = {
        ("view_location",): lambda user: site.platform(user).get(root),
        ("manage_location",): lambda user: site.platform(user).post(root, {"locationCode": "N", "zoneCode": "Z"}),
        ("move_pallet",): lambda user: office_move(site.platform(user), site.received(), "D111"),
        ("move_by_pda",): lambda user: move(site.pda(user), site.received(), "D112"),
        ("rebind_overflow", "move_pallet"): lambda user: office_move(
            site.platform(user), site.received(at="A0"), "D113"
        ),
        ("override_overflow", "move_pallet"): lambda user: office_move(
            site.platform(user), site.received(), "A0", override=True
        ),
    }
    everything = {codename for keys in doors for codename in keys}
    for keys, knock in doors.items():
        assert knock(holder(*everything - {keys[0]})).status_code == 403, keys
        assert knock(holder(*keys)).status_code in (200, 201), keys


def test_a_shift_lead_overrides_only_in_their_own_warehouse_and_with_a_reason(site):
    other = Site("X1", code="HAM1")
    lead = site.hire("warehouse_lead", other.worker)
    pallet, api = site.received(), site.pda(lead)
    assert move(api, other.received(), "A0", override=True, reason="x").status_code == 403
    assert move(api, pallet, "A0").json()["details"] == {"blockReason": "NORMAL_AVAILABLE"}
    assert move(api, pallet, "A0", override=True).status_code == 400
    assert move(api, pallet, "A0", override=True, reason="Leaves tonight").status_code == 200
    assert {row["code"]: row["canOverride"] for row in api.get("warehouses").json()} == {"LAX1": True, "HAM1": False}


def test_nothing_of_another_warehouse_is_seen_or_moved(site):
    other, pallet = Site("X1", code="HAM1"), site.received()
    pda, here = other.pda(), site.warehouse.pk
    for reply in (
        move(pda, pallet, "D111"),
        pda.get(f"pallets/{pallet.pk}"),
        pda.get(f"warehouses/{here}/lookup", {"code": "D111"}),
        pda.get(f"warehouses/{other.warehouse.pk}/lookup", {"code": pallet.pallet_code}),
        pda.post(f"warehouses/{other.warehouse.pk}/suggestions", {"palletIds": [pallet.pk]}),
        pda.post(f"inbound-plans/{site.plan().pk}/add-pallet"),
        other.platform().get(f"warehouse-admin/{here}/locations"),
    ):
        assert reply.status_code == 404
    assert pda.get("pallets", {"warehouseId": here}).json()["count"] == 0


def test_the_pda_closes_at_once_without_a_duty_or_the_mobile_workspace(site):
    api, pallet = site.pda(), site.received()
    assert Api(None, api.root).get("warehouses").status_code == 401
    assert site.pda(BuyerFactory()).get("warehouses").status_code == 403
    assert office_move(site.platform(site.worker), pallet, "D111").status_code == 403
    for mobile, status in ((False, 403), (True, 200)):
        choose_workspaces(
            by(None),
            site.worker.service_profile,
            farm_enabled=False,
            mobile_enabled=mobile,
            default_workspace="farm_work",
        )
        assert api.get("warehouses").status_code == status
    revoke_duty(by(None), site.worker.duties.get(), reason="Left")
    assert (api.get("warehouses").status_code, move(api, pallet, "D111").status_code) == (403, 403)


def test_the_office_and_the_pda_have_keys_of_their_own(site):
    pallet = site.received()
    for send, api, target in ((move, site.pda(site.boss), "D111"), (office_move, site.platform(), "D112")):
        api.post = lambda path, body, post=api.post: post(path, body, key="same")
        assert send(api, pallet, target).status_code == 200
    assert places(pallet) == {"D112"}


@pytest.mark.parametrize(
    "body",
    [
        {"palletVersion": None},
        {"locationCode": ""},
        {"locationCode": ["D111"]},
        {"locationId": 10**30},
        {"locationId": 1},
    ],
)
def test_a_malformed_move_is_a_400(site, body):
    assert move(site.pda(), site.received(), "D111", **body).status_code == 400


def test_a_full_a0_warns_once_for_each_level_and_can_always_be_left(time):
    site = Site("D111", overflow_warn_count=2, overflow_limit=3)
    warnings = OutboxEvent.objects.filter(event_type="overseas.overflow_warning").order_by("pk")
    for hours in (1, 1, 1):
        pallet = site.received(at="A0")
        time.advance(hours=hours)
    assert site.pda().get("warehouses").json()[0]["overflow"].items() >= {"warning": "full", "palletCount": 3}.items()
    assert move(site.pda(), pallet, "D111").status_code == 200
    time.advance(hours=72)
    time.advance(hours=1)
    assert [event.payload["level"] for event in warnings] == ["crowded", "full", "stale"]


def test_a_camera_frame_is_read_and_anything_else_is_refused(site):
    png, jpeg = BytesIO(), BytesIO()
    segno.make_qr("D112").save(png, kind="png", scale=8)
    Image.open(png).convert("RGB").save(jpeg, "JPEG")
    assert site.pda().post("barcodes", {"image": base64.b64encode(jpeg.getvalue()).decode()}).json() == {
        "codes": ["D112"]
    }
    for image in ("不是", "AAAA", base64.b64encode(jpeg.getvalue()[:700]).decode()):
        assert site.pda().post("barcodes", {"image": image}).status_code == 400
