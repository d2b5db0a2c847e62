import re

import pytest
from django.contrib.auth.models import Permission

from apps.accounts import commands
from apps.accounts.models import Merchant, Role, User
from tests.factories import BuyerFactory, MerchantFactory, staff, superuser
from tests.helpers import by, fresh, refused, signed_in
from tests.portal.merchants import colleague, page_url, run

pytestmark = pytest.mark.django_db


def roles(*names):
    return list(Role.objects.filter(name__in=names))


def hire(actor, merchant, *names, **more):
    options = {"username": "new", "kind": "merchant", "merchant": merchant, "roles": roles(*names), **more}
    return commands.create_staff(by(actor), **options)


def test_a_manager_adds_a_colleague_to_their_own_merchant_whatever_is_posted():
    manager, (role,) = colleague(), roles("merchant_shipping")
    client = signed_in(manager)
    forged = {"kind": "platform", "merchant": MerchantFactory().pk, "domains": ["finance"]}
    reply = run(client, commands.create_staff, username="packer", roles=[role.pk], **forged)
    packer = User.objects.get(username="packer")
    assert (packer.kind, packer.merchant, packer.scopes.count()) == ("merchant", manager.merchant, 0)
    assert re.search(r"/reset/\w+/[\w-]+/", client.get(reply.url).text)


def test_the_dialog_offers_only_the_merchants_roles():
    form = signed_in(colleague()).get("/merchant/accounts/user/do/ACCOUNT_CREATE_STAFF/").context["form"]
    assert {role.name for role in form.fields["roles"].queryset} == set(Role.FOR_MERCHANTS)


def test_the_command_itself_keeps_a_manager_within_their_merchant():
    manager = colleague()
    Role.objects.create(name="Home-made")
    for merchant, names, more in (
        (MerchantFactory(), ["merchant_goods"], {}),
        (None, [], {"kind": "platform"}),
        (None, [], {"kind": "service"}),
        (None, [], {"kind": "buyer"}),
        (manager.merchant, ["finance"], {}),
        (manager.merchant, ["Home-made"], {}),
    ):
        with refused("PERMISSION_DENIED"):
            hire(manager, merchant, *names, **more)
    assert not User.objects.filter(username="new").exists()


def test_nobody_outside_the_merchant_can_be_managed():
    manager = colleague()
    for outsider in (colleague(), staff("operator"), BuyerFactory()):
        for command in (commands.issue_reset_link, commands.disable_account):
            with refused("NOT_FOUND"):
                command(by(manager), outsider, reason="Asked")


def test_nobody_gives_or_takes_over_a_permission_that_they_lack():
    deputy = colleague(role="merchant_goods")
    deputy.user_permissions.set(Permission.objects.filter(codename__in=["manage_staff", "manage_buyer"]))
    with refused("PERMISSION_DENIED"):
        hire(deputy, deputy.merchant, "merchant_finance")
    with refused("PERMISSION_DENIED"):
        commands.issue_reset_link(by(deputy), colleague(deputy.merchant), reason="Asked")
    assert hire(deputy, deputy.merchant, "merchant_goods").has_perm("catalog.adjust_stock")


def test_a_manager_changes_others_roles_but_not_their_own():
    manager = colleague()
    clerk = colleague(manager.merchant, "merchant_goods")
    run(signed_in(manager), commands.edit_staff, clerk, name="Clerk", roles=[roles("merchant_finance")[0].pk])
    assert [group.name for group in clerk.groups.all()] == ["merchant_finance"]
    with refused("OWN_ACCOUNT"):
        commands.edit_staff(by(manager), manager, name="", phone="", roles=roles("merchant_goods"))
    assert commands.edit_staff(by(manager), manager, name="Boss", phone="", roles=roles("merchant")).name == "Boss"


def test_the_platform_cannot_mix_the_two_sides_either():
    root, merchant = superuser(), MerchantFactory()
    for owner, names, more in (
        (merchant, ["reviewer"], {}),
        (None, ["merchant"], {"kind": "platform"}),
        (merchant, ["merchant"], {"domains": ["finance"]}),
        (Merchant.platform(), ["merchant"], {}),
    ):
        with refused("INVALID_INPUT"):
            hire(root, owner, *names, **more)


@pytest.mark.parametrize("name", list(Role.FOR_MERCHANTS)[1:])
def test_a_manager_can_do_all_that_a_role_can_and_so_can_give_it(name):
    manager = colleague()
    assert hire(manager, manager.merchant, name).get_all_permissions() < manager.get_all_permissions()


def test_only_a_manager_edits_the_contact_details_and_never_the_commission():
    merchant = MerchantFactory(commission_rate=500)
    packer = signed_in(colleague(merchant, "merchant_shipping"))
    assert packer.get(page_url(merchant)).status_code == 200
    assert run(packer, commands.edit_contact, merchant, address="Elsewhere").status_code == 403
    run(signed_in(colleague(merchant)), commands.edit_contact, merchant, address="1 Orchard Lane", commission_rate="0")
    assert (fresh(merchant).address, fresh(merchant).commission_rate) == ("1 Orchard Lane", 500)
