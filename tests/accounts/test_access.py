from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import ValidationError
from django.core.management.sql import emit_post_migrate_signal

from apps.accounts import commands
from apps.accounts.models import AdminScope, Merchant, Role, User
from apps.core import clock
from apps.core.models import AuditLog
from tests.factories import BuyerFactory, FarmFactory, staff, superuser
from tests.helpers import (
    Corruption,
    assert_consistent,
    assert_named,
    by,
    fresh,
    record_url,
    refused,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db


def allowed_to(*codenames, roles=()):
    user = staff(*roles)
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    return user


def test_revoking_a_scope_takes_effect_on_the_next_request():
    farm, user = FarmFactory(), staff("operator", domains=[])
    client = signed_in(user)
    submit(signed_in(superuser()), commands.grant_scope, user, domain="agriculture", scope_type="farm", on_farm=farm.pk)
    assert (client.get(record_url(farm)).status_code, client.get(record_url(FarmFactory())).status_code) == (200, 404)
    commands.revoke_scope(by(superuser()), user.scopes.get(), reason="Moved")
    assert client.get(record_url(farm)).status_code == 404
    assert_consistent()

    renewed = commands.grant_scope(by(superuser()), user, domain="agriculture", root=farm)
    assert (renewed, renewed.status, renewed.scope_set_version) == (user.scopes.get(), "enabled", 3)
    assert_consistent()


def test_a_scope_holds_from_its_start_until_just_before_its_end():
    farm, user, start = FarmFactory(), staff("operator", domains=[]), clock.now() + timedelta(days=1)
    end, instant = start + timedelta(days=1), timedelta(microseconds=1)
    commands.grant_scope(by(superuser()), user, domain="agriculture", valid_from=start, valid_to=end)
    for moment, allowed in ((start - instant, False), (start, True), (end - instant, True), (end, False)):
        with clock.at(moment):
            assert user.has_perm("places.change_farm", farm) is allowed


def test_a_platform_wide_scope_needs_its_own_permission():
    granter, user = allowed_to("grant_scope"), staff(domains=[])
    with refused("PERMISSION_DENIED"):
        commands.grant_scope(by(granter), user, domain="cloud")
    assert commands.grant_scope(by(granter), user, domain="cloud", root=FarmFactory()).scope_type == "farm"


def test_the_scope_dialog_wants_a_kind_and_a_real_window():
    client, user = signed_in(superuser()), staff(domains=[])
    assert "or a kind of object" in submit(client, commands.grant_scope, user, domain="cloud").text
    page = submit(client, commands.grant_scope, user, domain="cloud", scope_type="all", valid_to="2020-01-01T00:00")
    assert "must be after the start" in page.text


def test_new_staff_get_their_roles_scopes_and_a_link_but_no_password():
    client, role = signed_in(superuser()), Role.objects.get(name="finance")
    reply = submit(
        client,
        commands.create_staff,
        username="clerk",
        kind="platform",
        roles=[role.pk],
        domains=["finance"],
        scope_type="all",
    )
    clerk = User.objects.get(username="clerk")
    assert "/reset/" in client.get(reply.url).text
    assert (clerk.has_usable_password(), clerk.has_perm("wallets.request_topup"), clerk.scopes.count()) == (
        False,
        True,
        1,
    )
    assert AuditLog.objects.filter(after_snapshot={"roles": ["finance"]}).exists()


def test_nobody_takes_over_an_account_that_can_do_more_than_they_can():
    support, manager = staff("support"), allowed_to("manage_staff", "manage_buyer", roles=["operator"])
    for actor, victim in ((support, staff("operator")), (manager, staff("finance")), (manager, superuser())):
        with refused("PERMISSION_DENIED"):
            commands.issue_reset_link(by(actor), victim, reason="Asked")
    with refused("PERMISSION_DENIED"):
        commands.edit_staff(by(manager), manager, name="", phone="", roles=Role.objects.all())
    assert not fresh(manager).has_perm("wallets.review_topup")
    assert commands.issue_reset_link(by(support), BuyerFactory(), reason="Asked").is_buyer


def test_nobody_disables_their_own_account():
    with refused("OWN_ACCOUNT"):
        commands.disable_account(by(superuser()), superuser(), reason="Slip")


def test_superusers_make_roles_of_their_own_but_cannot_edit_ready_made_ones():
    client, permission = signed_in(superuser()), Permission.objects.get(codename="view_farm")
    client.post("/admin/accounts/role/add/", {"name": "Visitor", "permissions": [permission.pk]})
    assert list(Role.objects.get(name="Visitor").permissions.all()) == [permission]
    assert client.post(record_url(Role.objects.get(name="finance")) + "change/", {"name": "x"}).status_code == 403


def test_a_migration_resets_ready_made_roles_and_leaves_the_others():
    finance, visitor = Role.objects.get(name="finance"), Role.objects.create(name="Visitor")
    given, stray = set(finance.permissions.all()), Permission.objects.get(codename="manage_staff")
    for role in (finance, visitor):
        role.permissions.set([stray])
    emit_post_migrate_signal(verbosity=0, interactive=False, db="default")
    assert (set(finance.permissions.all()), set(visitor.permissions.all())) == (given, {stray})


def test_verify_names_a_scope_that_differs_from_its_grant():
    staff()
    assert_named(Corruption("grants_mirror_scopes", AdminScope, {"valid_to": clock.now() + timedelta(days=1)}))


def test_nobody_takes_over_an_account_with_a_wider_scope():
    manager = staff("reviewer", domains=["system", "shop"])
    manager.user_permissions.set(Permission.objects.filter(codename__in=["manage_staff", "manage_buyer"]))
    for victim in (staff("reviewer"), BuyerFactory(kind="service")):
        with refused("PERMISSION_DENIED"):
            commands.issue_reset_link(by(manager), victim, reason="Asked")
    assert commands.issue_reset_link(by(manager), staff("reviewer", domains=["shop"]), reason="Asked").is_staff


def test_sending_a_dialog_again_shows_no_new_reset_link():
    client, buyer = signed_in(staff("support")), BuyerFactory()
    request = {"reason": "Asked", "request_key": "a" * 32}
    pages = [client.get(submit(client, commands.issue_reset_link, buyer, **request).url).text for _ in range(2)]
    assert ["/reset/" in page for page in pages] == [True, False]


def test_enabling_an_account_does_not_revive_its_sessions():
    user = staff("operator")
    client = signed_in(user)
    commands.disable_account(by(superuser()), user, reason="Laptop lost")
    commands.enable_account(by(superuser()), user)
    assert client.get("/admin/").status_code == 302


def test_the_platforms_own_merchant_cannot_be_disabled():
    url = record_url(Merchant.platform()) + "change/"
    assert signed_in(superuser()).post(url, {"name": "Us", "commission_rate": "0"}).status_code == 302
    platform = Merchant.platform()
    assert (platform.name, platform.is_active) == ("Us", True)
    platform.is_active = False
    with pytest.raises(ValidationError, match="cannot be disabled"):
        platform.clean()
