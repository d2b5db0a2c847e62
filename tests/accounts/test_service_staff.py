"""Workspaces, and the boundary around a merchant's service staff."""

from importlib import import_module

import pytest
from django.apps import apps

from apps.accounts import commands, resets
from apps.accounts.models import ServiceProfile
from apps.core import clock
from apps.core.defaults import BusinessDefaults
from apps.core.scopes import grants
from apps.core.scopes.duties import DUTIES, grant_name
from apps.core.scopes.filter import scoped
from apps.orders.models import Order
from apps.places.models import Farm
from tests.accounts.desk import desk_of, on_duty
from tests.factories import FarmFactory, MerchantFactory, superuser
from tests.helpers import assert_consistent, by, fresh, refused, signed_in, submit
from tests.orders import shop

pytestmark = pytest.mark.django_db


def choose(user, desk, field, start):
    profile = ServiceProfile.objects.get(service=user)
    commands.choose_workspaces(by(None), profile, farm_enabled=desk, mobile_enabled=field, default_workspace=start)


def test_each_switch_opens_the_duties_of_its_own_workspace():
    user = on_duty("platform_support", "farming")
    phone = desk_of(user)

    def answers():
        return [phone.get(path).status_code for path in ("orders", "tasks", "me")]

    assert answers() == [200, 200, 200]
    choose(user, False, True, "farm_work")
    assert answers() == [403, 200, 200]
    choose(user, True, False, "farm_desk")
    assert answers() == [200, 403, 200]
    choose(user, False, False, "farm_desk")
    assert answers() == [403, 403, 403]


def test_a_closed_desk_takes_no_write_either():
    user, order = on_duty("platform_support", "farming"), shop.paid({shop.goods(): 1})
    choose(user, False, True, "farm_work")
    assert desk_of(user).post(f"orders/{order.pk}/refund", {"kind": "money_only", "reason": "Late"}).status_code == 404
    assert not order.after_sales.exists()


def test_the_default_workspace_comes_first_and_each_change_raises_the_version():
    user = on_duty("farming", "inspection")
    before = desk_of(user).get("me").json()
    choose(user, True, True, "farm_desk")
    after = desk_of(user).get("me").json()
    assert (before["workspaces"], after["workspaces"]) == (["farm_work", "farm_desk"], ["farm_desk", "farm_work"])
    assert after["scope_version"] == before["scope_version"] + 1
    with refused("INVALID_INPUT"):
        choose(user, True, True, "chat")


def test_only_the_first_duty_of_a_workspace_opens_it():
    user = on_duty("inspection")
    assert fresh(user).service_profile.workspaces == ["farm_desk"]
    commands.grant_duty(by(None), user, duty_code="farming")
    choose(user, True, False, "farm_desk")
    commands.grant_duty(by(None), user, duty_code="packing")
    assert fresh(user).service_profile.workspaces == ["farm_desk"]


def test_an_upgrade_moves_everyone_out_of_the_chat():
    people = [on_duty("merchant_support"), on_duty("farming"), on_duty("farming", "platform_support")]
    ServiceProfile.objects.update(default_workspace="chat", farm_enabled=False)
    import_module("apps.accounts.migrations.0004_service_workspaces").leave_the_chat(apps, None)
    profiles = [fresh(user).service_profile for user in people]
    assert [each.workspaces for each in profiles] == [["farm_desk"], ["farm_work"], ["farm_desk", "farm_work"]]
    assert [each.default_workspace for each in profiles] == ["farm_desk", "farm_work", "farm_desk"]


def test_a_merchants_service_staff_take_only_its_customer_service():
    merchant, root = MerchantFactory(), superuser()
    user = commands.create_staff(by(root), username="amy", kind="service", merchant=merchant)
    for duty_code, place in {**dict.fromkeys(DUTIES), "merchant_support": MerchantFactory()}.items():
        with refused("INVALID_INPUT"):
            commands.grant_duty(by(root), user, duty_code=duty_code, root=place)
    assert submit(signed_in(root), commands.grant_duty, user, duty_code="merchant_support").status_code == 302
    duty = user.duties.get()
    assert (duty.root, duty.merchant) == (merchant, merchant)
    assert_consistent()
    with refused("INVALID_INPUT"):
        commands.create_staff(by(root), username="bob", kind="platform", merchant=merchant)


def test_no_grant_reaches_past_their_merchant():
    sku, _farm = shop.goods(), FarmFactory()
    own, _unpaid, _rivals = shop.paid({sku: 1}), shop.placed({sku: 1}), shop.paid({shop.goods(): 1})
    user = on_duty("merchant_support", merchant=own.merchant)
    for code in ("platform_support", "inspection"):
        grants.grant(user, grant_name(code), BusinessDefaults.load(), clock.now(), None)
    assert list(scoped(user, Order.objects.all())) == [own]
    assert not scoped(user, Farm.objects.all())
    assert desk_of(user).get(f"buyers/{own.user_id}").status_code == 404


def test_resetting_them_does_not_hold_their_merchants_money():
    user = on_duty("merchant_support", merchant=MerchantFactory())
    commands.issue_reset_link(by(superuser()), user, reason="Forgotten")
    assert resets.held_until(clock.now(), merchant_id=user.merchant_id) is None
