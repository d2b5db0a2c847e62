from datetime import timedelta

import pytest

from apps.accounts.service.commands import choose_workspaces, grant_duty, revoke_duty
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import PickupVerification
from apps.cloud.purchases.pickup import commands
from apps.cloud.purchases.pickup.vouchers import voucher_code
from apps.core.commands import transact
from apps.core.freezes import Freeze, place_freeze
from apps.notifications.models import NotificationLog
from tests.cloud import cycle, offers
from tests.cloud.cycle import root
from tests.cloud.pickup.desk import clerk, field_api, hand_over, statuses
from tests.factories import BuyerFactory
from tests.helpers import (
    Api,
    agreed,
    assert_consistent,
    by,
    everything,
    fresh,
    race,
    refused,
    run_jobs,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def pickup(db):
    return offers.awaiting_pickup()


def test_from_the_choice_to_the_last_unit_through_both_apis():
    purchase = offers.paid_with_choices()
    buyer = Api(purchase.user)
    shown = buyer.get(f"cloud/purchases/{purchase.pk}").json()
    assert shown["choices"] == ["shipping", "pickup", "consign"]
    choice = {"disposition": "pickup", "pickup_point_id": shown["pickup_points"][0]["id"]}
    shown = buyer.post(f"cloud/purchases/{purchase.pk}/choice", choice).json()
    assert (shown["status"], shown["choices"], shown["pickup_points"]) == ("pickup_pending", [], [])
    pickup = fresh(purchase).pickup
    code = buyer.get(f"cloud/pickups/{shown['pickup_id']}/voucher").json()["voucher_code"]

    desk = field_api(clerk(pickup.pickup_point))
    found = desk.post("pickups/lookup", {"voucher_code": code}).json()
    assert (found["id"], found["remaining_qty"], found["refusal"]) == (pickup.pk, "5", None)
    part = {"voucher_code": code, "quantity": "2", "remark": "Two boxes"}
    first, again = (desk.post(f"pickups/{pickup.pk}/verify", part, key="once") for _attempt in range(2))
    assert first.json() == again.json()
    assert statuses(pickup) == ("partially_verified", "pickup_partially_verified", "paid")
    desk.post(f"pickups/{pickup.pk}/verify", {"voucher_code": code, "quantity": "3"})

    assert statuses(pickup) == ("verified", "completed", "completed")
    purchase = fresh(purchase)
    assert purchase.primary_settlement_eligible_at == purchase.primary_completed_at + timedelta(days=7)
    entries = pickup.verifications.order_by("pk").values_list("before_qty", "after_qty", "evidence_summary")
    assert list(entries) == [(0, 2, "Two boxes"), (2, 5, "")]
    assert cycle.pools(pickup.batch) == {"activity_available": 95, "delivered": 5}
    assert "Nothing is left" in desk.post("pickups/lookup", {"voucher_code": code}).json()["refusal"]
    assert buyer.get(f"cloud/pickups/{pickup.pk}/voucher").status_code == 409
    run_jobs()
    assert NotificationLog.objects.filter(template_code="pickup.verified").count() == 2
    stored = str(everything())
    assert code not in stored
    assert code.replace("-", "") not in stored
    assert_consistent()


def test_a_code_is_found_however_it_is_typed(pickup):
    desk, code = field_api(clerk(pickup.pickup_point)), voucher_code(pickup)
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in code)
    for typed in (code.lower(), code.replace("-", " "), f" {code.replace('-', '')}\r", wide, code.replace("0", "o")):
        assert desk.post("pickups/lookup", {"voucher_code": typed}).json()["id"] == pickup.pk


def test_reissuing_kills_the_old_code(pickup):
    old, buyer = voucher_code(pickup), Api(pickup.user)
    assert buyer.post(f"cloud/pickups/{pickup.pk}/reissue").json()["voucher_version"] == 2
    new = buyer.get(f"cloud/pickups/{pickup.pk}/voucher").json()["voucher_code"]
    with refused("VOUCHER_INVALID"):
        commands.verify_pickup(root(), pickup, voucher_code=old, quantity=1)
    submit(signed_in(root().actor), commands.verify_pickup, pickup, voucher_code=new, quantity=1)
    assert pickup.verifications.get().voucher_version == 2


def test_only_its_buyer_sees_a_voucher(pickup):
    assert Api(BuyerFactory()).get(f"cloud/pickups/{pickup.pk}/voucher").status_code == 404
    assert Api(root().actor).get(f"cloud/pickups/{pickup.pk}/voucher").status_code == 403


def test_only_current_staff_of_its_point_verify(pickup):
    body = {"voucher_code": voucher_code(pickup), "quantity": "1"}
    elsewhere, former, deskbound = clerk(offers.pickup_point()), clerk(pickup.pickup_point), clerk(pickup.pickup_point)
    grant_duty(root(), elsewhere, duty_code="platform_support")  # Shows the whole platform, but hands nothing over.
    revoke_duty(root(), former.duties.get(), reason="Left")
    choose_workspaces(
        root(), deskbound.service_profile, farm_enabled=False, mobile_enabled=False, default_workspace="farm_work"
    )
    for user in (elsewhere, former, deskbound, pickup.user):
        api = field_api(user)
        assert api.post("pickups/lookup", body).status_code in (403, 404)
        assert api.post(f"pickups/{pickup.pk}/verify", body).status_code in (403, 404)
    assert field_api(elsewhere).get("pickups").json()["results"] == []
    assert not PickupVerification.objects.exists()


def test_who_am_i_follows_the_duties(pickup):
    user = clerk(pickup.pickup_point)
    me = field_api(user).get("me").json()
    assert ([duty["scope_object_name"] for duty in me["duties"]], me["scope_version"]) == (["Gate"], 1)
    assert "purchases.verify_pickup" in me["permissions"]
    revoke_duty(root(), user.duties.get(), reason="Left")
    me = field_api(user).get("me").json()
    assert (me["duties"], me["permissions"], me["scope_version"]) == ([], [], 2)
    assert field_api(root().actor).get("me").json()["scope_version"] is None


def test_refusals_hand_nothing_over(pickup, time):
    other = offers.awaiting_pickup(cycle.paid(pickup.batch))
    with refused("VOUCHER_INVALID"):
        commands.verify_pickup(root(), pickup, voucher_code=voucher_code(other), quantity=1)
    with refused("EXCEEDS_REMAINDER"):
        hand_over(pickup, 6)
    with refused("INVALID_INPUT"):
        hand_over(pickup, -1)
    transact(root(), lambda ctx: place_freeze(ctx, pickup.batch, Freeze.Flag.SHIPPING, reason="Recall"))
    with refused("FROZEN"):
        hand_over(pickup, 1)
    with refused("VOUCHER_EXPIRED"):  # On the second, before any job has run.
        hand_over(pickup, 1, by(root().actor, now=pickup.expires_at))
    assert not PickupVerification.objects.exists()


def test_a_reversal_adds_an_entry_and_reopens_the_order(pickup):
    first, last = hand_over(pickup, 2), hand_over(pickup, 3)
    agreed(commands.reverse_verification, root(), last, reason="Typed the wrong number")
    reversal = fresh(last).reversal
    assert (reversal.verified_qty, reversal.after_qty, fresh(last).verified_qty) == (-3, 2, 3)
    assert statuses(pickup) == ("partially_verified", "pickup_partially_verified", "paid")
    assert Purchase.objects.get().primary_settlement_eligible_at is None
    for entry in (last, reversal):
        with refused("ILLEGAL_STATE"):
            commands.reverse_verification(root(), entry, reason="Again")
    agreed(commands.reverse_verification, root(), first, reason="Wrong buyer")
    assert statuses(pickup) == ("pending", "pickup_pending", "paid")
    assert_consistent()
    hand_over(pickup, 5)
    assert statuses(pickup) == ("verified", "completed", "completed")


def test_no_reversal_once_the_after_sale_period_is_over(pickup, time):
    entry = hand_over(pickup, 5)
    time.skip(days=7)
    with refused("REVERSAL_TOO_LATE"):
        commands.reverse_verification(root(), entry, reason="Late")


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("quantity", "versioned", "loser"),
    [(5, False, "ILLEGAL_STATE"), (3, False, "EXCEEDS_REMAINDER"), (1, True, "VERSION_CONFLICT")],
)
def test_two_verifications_of_one_voucher_hand_over_once(quantity, versioned, loser):
    pickup = offers.awaiting_pickup()
    version = pickup.version if versioned else None
    desks = [by(clerk(pickup.pickup_point), request_id="scan", expected_version=version) for _desk in range(2)]
    results = race([lambda ctx=ctx: hand_over(pickup, quantity, ctx) for ctx in desks])
    assert results.count(loser) == 1
    assert (fresh(pickup).verified_qty, pickup.verifications.count()) == (quantity, 1)
    assert_consistent()
