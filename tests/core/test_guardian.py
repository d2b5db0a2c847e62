"""django-guardian beside `scoped()`, on every type of scope root."""

import json
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import Permission
from django.core.management import call_command
from guardian.checks import check_settings
from guardian.core import ObjectPermissionChecker
from guardian.shortcuts import (
    assign_perm,
    get_objects_for_user,
    get_perms,
    get_user_perms,
    get_users_with_perms,
    remove_perm,
)

from apps.accounts.models import Role, ServiceProfile, User
from apps.core import clock
from apps.core.defaults import BusinessDefaults
from apps.core.scopes import grants
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import ALL, SCOPE_ROOTS
from apps.core.scopes.keys import ActingKey
from apps.core.scopes.models import Grant
from apps.overseas.resources.models import OverseasWarehouse
from apps.places.models import Farm, Warehouse
from tests.accounts.desk import on_duty
from tests.cloud import cycle, offers
from tests.factories import BuyerFactory, FarmFactory, MerchantFactory, WarehouseFactory, staff, superuser
from tests.farm import production, rights
from tests.farm.harvest import season
from tests.fulfillment import deliveries
from tests.helpers import fresh, statements
from tests.sweeps import one_of_each

pytestmark = pytest.mark.django_db

DAY, INSTANT = timedelta(days=1), timedelta(microseconds=1)
BUILDERS = {
    ALL: BusinessDefaults.load,
    "activity": cycle.draft_activity,
    "asset": rights.animal,
    "enclosure": rights.enclosure,
    "farm": FarmFactory,
    "fulfillment": deliveries.opened,
    "merchant": MerchantFactory,
    "output_batch": lambda: season.reported(production.running_batch(), 10),
    "overseas_warehouse": lambda: OverseasWarehouse.objects.create(code=f"W{OverseasWarehouse.objects.count()}"),
    "pickup_point": offers.pickup_point,
    "plot": rights.plot,
    "production_batch": production.planned_batch,
    "task": lambda: production.task(production.running_batch()),
    "warehouse": WarehouseFactory,
    "zone": rights.zone,
}
# These read only the grants on the very object. The linter keeps them out of the product.
DIRECT_ONLY = {"get_user_perms", "get_users_with_perms"}


# In CI: the platform, and the first of the rest.
@pytest.fixture(params=one_of_each(sorted(SCOPE_ROOTS), lambda name: name == "all"))
def root(request):
    """The second row of its type."""
    for _row in range(2):
        BUILDERS[request.param]()
    return SCOPE_ROOTS[request.param].objects.latest("pk")


def answers(user, model, name):
    """The rows that each of guardian's ways of asking opens."""
    rows, codename = list(model.objects.all()), f"scope_{name}"
    prefetched = ObjectPermissionChecker(user)
    prefetched.prefetch_perms(rows)
    questions = {
        "backend": lambda row: user.has_perm(f"{model._meta.app_label}.{codename}", row),
        "checker": lambda row: ObjectPermissionChecker(user).has_perm(codename, row),
        "prefetched": lambda row: prefetched.has_perm(codename, row),
        "get_perms": lambda row: codename in get_perms(user, row),
        "get_user_perms": lambda row: codename in get_user_perms(user, row),
        "get_users_with_perms": lambda row: user in get_users_with_perms(row, only_with_perms_in=[codename]),
    }
    return {
        **{way: set(filter(ask, rows)) for way, ask in questions.items()},
        "get_objects_for_user": set(get_objects_for_user(user, codename, model)),
    }


def assert_opens(user, model, expected, name="cloud", blind=()):
    """`scoped()` and every way open `expected`, but the `blind` ways open nothing."""
    assert set(scoped(user, model.objects.all(), name)) == set(expected)
    found = answers(user, model, name)
    assert found == {way: set() if way in blind else set(expected) for way in found}


def holder(root, valid_from=None, valid_to=None):
    user = staff(domains=[])
    grants.grant(user, "cloud", root, valid_from or clock.now(), valid_to)
    return user


def test_a_grant_opens_its_root_from_its_start_until_just_before_its_end(root):
    start = clock.now() + DAY
    user = holder(root, start, end := start + DAY)
    for moment, expected in ((start - INSTANT, []), (start, [root]), (end - INSTANT, [root]), (end, [])):
        with clock.at(moment):
            assert_opens(user, type(root), expected)
    with clock.at(end + DAY):
        assert_opens(user, type(root), [])


def test_a_grant_opens_nothing_in_another_domain_or_once_revoked_or_for_a_disabled_account(root):
    user, model = holder(root), type(root)
    assert_opens(user, model, [], "finance")
    grants.revoke(user, "cloud", root)
    assert_opens(user, model, [])

    disabled = holder(root)
    User.objects.filter(pk=disabled.pk).update(is_active=False)
    assert_opens(fresh(disabled), model, [])


def test_a_platform_wide_grant_opens_every_root_while_it_lasts(root):
    model, end = type(root), clock.now() + DAY
    user = holder(BusinessDefaults.load(), valid_to=end)
    assert_opens(user, model, model.objects.all(), blind=() if model is BusinessDefaults else DIRECT_ONLY)
    with clock.at(end):
        assert_opens(user, model, [])


def test_a_scope_permission_in_a_role_opens_nothing_and_a_superuser_needs_none(root):
    holder(root)
    user, role, model = staff(domains=[]), Role.objects.create(name="Everywhere"), type(root)
    role.permissions.set(Permission.objects.filter(codename="scope_cloud"))
    user.groups.add(role)
    assert_opens(user, model, [])
    assert_opens(superuser(), model, model.objects.all(), blind={"get_users_with_perms", "get_user_perms"})
    assert superuser() in get_users_with_perms(root, with_superusers=True)


@pytest.mark.parametrize(("duty", "switch"), [("packing", "mobile_enabled"), ("inspection", "farm_enabled")])
def test_a_duty_opens_its_root_only_while_its_workspace_is_open(root, duty, switch):
    user, name = on_duty("farming", "merchant_support"), f"duty_{duty}"
    grants.grant(user, name, root, clock.now(), None)
    assert_opens(user, type(root), [root], name)
    ServiceProfile.objects.filter(service=user).update(**{switch: False})
    assert_opens(user, type(root), [], name)


def test_a_grant_on_a_farm_opens_its_warehouses():
    warehouse, _elsewhere = WarehouseFactory(), WarehouseFactory()
    assert_opens(holder(warehouse.farm), Warehouse, [warehouse], blind={*DIRECT_ONLY, "get_objects_for_user"})


def test_a_duty_gives_the_permissions_of_its_domains():
    farm = FarmFactory()
    assert get_perms(on_duty("farming", root=farm), farm) == ["scope_agriculture", "scope_duty_farming"]


def test_a_checker_that_is_kept_sees_a_revocation():
    user = holder(farm := FarmFactory())
    checker = ObjectPermissionChecker(user)
    checker.prefetch_perms([farm])
    assert checker.has_perm("scope_cloud", farm)
    grants.revoke(user, "cloud", farm)
    assert not checker.has_perm("scope_cloud", farm)


def test_a_buyer_holds_no_scope_permission_globally():
    buyer = BuyerFactory()
    grants.grant(buyer, "cloud", BusinessDefaults.load(), clock.now(), None)
    FarmFactory()
    assert_opens(buyer, Farm, [])


def test_guardian_trusts_a_superuser_whom_we_do_not():
    """It asks no backend and no manager about them. This is why the linter bans its shortcuts and its checker."""
    farm, disabled, keyed = FarmFactory(), superuser("disabled"), superuser("keyed")
    disabled.is_active = False
    keyed.acting_key = ActingKey(1, "Key", "overseas_warehouse", 1, ("inventory.",))
    for user in (disabled, keyed):
        assert not scoped(user, Farm.objects.all(), "cloud").exists()
        assert not user.has_perm("places.scope_cloud", farm)
        assert list(get_objects_for_user(user, "scope_cloud", Farm)) == [farm]
    assert ObjectPermissionChecker(keyed).has_perm("scope_cloud", farm)


def test_guardians_own_calls_renew_a_lapsed_grant_and_remove_a_future_one():
    farm, now = FarmFactory(), clock.now()
    user = holder(farm, now - 2 * DAY, now - DAY)
    assign_perm("scope_cloud", user, farm)
    assert_opens(user, Farm, [farm])
    for whose, where in ((user, farm), ([user], farm), (user, [farm])):
        grants.grant(user, "cloud", farm, now + DAY, None)
        assert Grant.stored.filter(user=user).count() == 1
        remove_perm("scope_cloud", whose, where)
        assert not Grant.stored.filter(user=user).exists()


def test_a_dump_holds_the_grants_that_are_not_in_force():
    user, dump = holder(FarmFactory(), clock.now() + DAY), StringIO()
    call_command("dumpdata", "core.Grant", stdout=dump)
    assert [row["fields"]["user"] for row in json.loads(dump.getvalue())] == [user.pk]


def test_its_backend_is_installed_and_costs_other_questions_nothing():
    assert check_settings(None) == []
    farm, user = FarmFactory(), staff("operator", root=FarmFactory())
    assert user.has_perm("places.change_farm")
    with statements() as seen:
        assert not user.has_perm("places.change_farm", farm)
        assert not user.has_perm("accounts.manage_staff", farm)
    assert len(seen) == 2  # The grants, and the row.
