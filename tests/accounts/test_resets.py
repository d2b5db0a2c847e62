"""Whoever can reset an account must not thereby get its money, or its vote."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from apps.accounts import commands
from apps.accounts.models import AdminScope, Role
from apps.accounts.resets import link_tokens
from apps.core import clock
from apps.core.display import moment
from apps.core.models import Approval
from apps.notifications.models import Message, Template
from apps.orders.commands import pay_order
from apps.wallets.commands import approve_top_up, request_merchant_withdrawal, request_top_up
from tests.cloud import cycle
from tests.factories import BuyerFactory, MerchantFactory, funded_buyer, staff, superuser
from tests.helpers import (
    Api,
    agreed,
    awaiting,
    by,
    confirm,
    corrupt,
    fresh,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.notifications.letters import inbox
from tests.orders import shop
from tests.portal.merchants import colleague
from tests.wallets.money import BANK, earning_merchant, withdraw

pytestmark = pytest.mark.django_db
NEW_PASSWORD = "quite-another-password"


def links(page):
    return re.findall(r"/reset/[\w-]+/[\w-]+/", page.text)


def use(link):
    client = Client()
    return client.post(client.get(link).url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})


def test_a_reset_of_an_account_with_money_needs_a_second_person_and_holds_the_balance(time):
    buyer, support, reviewer = funded_buyer("100.00"), signed_in(staff("support")), staff("reviewer")
    page = support.get(submit(support, commands.issue_reset_link, buyer, reason="Rang").url)
    assert (links(page), link_tokens.check_token(buyer, link_tokens.make_token(buyer))) == ([], False)
    approval = confirm(user=reviewer)
    assert links(signed_in(reviewer).get(record_url(approval))) == [], "only its maker gets the link"
    [link] = links(support.get(record_url(approval)))
    time.skip(hours=20)
    use(link)
    assert fresh(buyer).check_password(NEW_PASSWORD)
    assert links(support.get(record_url(approval))) == [], "and no second one"

    time.skip(hours=71, minutes=58)
    group = shop.placed({shop.goods(): 1}, buyer)
    with refused("BALANCE_HELD"):
        pay_order(by(buyer), group)
    with refused("BALANCE_HELD"):
        withdraw(buyer, "1.00")
    assert Api(buyer).get("wallet").json()["held_until"]
    time.skip(minutes=3)
    pay_order(by(buyer), group)
    assert withdraw(buyer, "90.00").amount == 90


def test_a_buyer_who_sets_a_password_is_led_to_the_shop_and_told_of_the_hold():
    buyer, support = BuyerFactory(), signed_in(staff("support"))
    [link] = links(support.get(submit(support, commands.issue_reset_link, buyer, reason="Rang").url))
    page = use(link)
    assert 'href="/shop/#/sign-in?way=password"' in page.text
    assert moment(buyer.resets.get().holds_until) in page.text


def test_the_owner_is_told_whatever_staff_did_to_the_template():
    buyer, operator = BuyerFactory(), signed_in(staff("operator"))
    template = Template.objects.get(code="account.reset")
    operator.post(f"{record_url(template)}change/", {"title": "Hello", "body": "All is well"})
    assert (fresh(template).body, fresh(template).is_active) == (template.body, True)
    commands.issue_reset_link(by(staff("support")), buyer, reason="Rang")
    run_jobs()
    assert (len(inbox(buyer)), Approval.objects.count()) == (1, 0), "an empty account needs nobody"


def test_goods_count_as_much_as_money(time):
    ordering = shop.paid({shop.goods(): 1}, funded_buyer("10.00")).user
    holder = cycle.consigning_batch(time, (1,), activity_unit_price=Decimal(10000)).holdings.get().user
    time.advance(days=8)
    for buyer in (ordering, holder):
        assert cycle.balance(buyer) == 0
        corrupt(buyer, verified_phone=f"1380013800{buyer.pk % 10}")
        for command in (commands.issue_reset_link, commands.release_phone):
            assert awaiting(command, by(staff("support")), buyer, reason="Rang").target == buyer


def test_a_change_of_phone_is_told_and_holds_the_balance():
    buyer = funded_buyer()
    Api(buyer).patch("me", {"phone": "13800138000"})
    withdraw(buyer, "1.00")
    Api(buyer).patch("me", {"phone": "13900139000"})
    with refused("BALANCE_HELD"):
        withdraw(buyer, "1.00")
    run_jobs()
    assert Message.of(buyer.pk).filter(template_code="account.reset").count() == 1


def test_the_platforms_reset_of_a_merchants_staff_holds_the_merchants_money():
    wallet = earning_merchant()
    manager, clerk = colleague(wallet.merchant), colleague(wallet.merchant, "merchant_finance")
    commands.issue_reset_link(by(manager), clerk, reason="Forgot")
    request_merchant_withdrawal(by(manager), wallet, amount=Decimal(1), **BANK)
    agreed(commands.issue_reset_link, by(superuser()), clerk, reason="Rang")
    with refused("BALANCE_HELD"):
        request_merchant_withdrawal(by(manager), wallet, amount=Decimal(1), **BANK)


def test_so_does_the_platforms_change_of_their_phone():
    clerk = colleague(earning_merchant().merchant, "merchant_finance")
    corrupt(clerk, phone="13800138000")
    form = {"name": "", "phone": "13900139000", "roles": [role.pk for role in clerk.groups.all()]}
    submit(signed_in(superuser()), commands.edit_staff, clerk, **form)
    assert fresh(clerk).phone == "13800138000"
    confirm()
    assert (fresh(clerk).phone, clerk.groups.get().name) == ("13900139000", "merchant_finance")


def top_up(maker):
    return request_top_up(by(maker), user=BuyerFactory(), amount=Decimal(5), reference=f"B-{clock.now()}")


def new_staff(maker, role):
    roles = Role.objects.filter(name=role)
    return commands.create_staff(by(maker), username=role, kind="platform", roles=roles, domains=["finance"])


def test_staff_approve_nothing_from_whoever_reset_them(time):
    admin, reviewer, finance = superuser(), staff("reviewer"), staff("finance")
    commands.issue_reset_link(by(admin), reviewer, reason="Forgot")
    approve_top_up(by(reviewer), top_up(finance))
    own = top_up(admin)
    commands.issue_reset_link(by(admin), finance, reason="Forgot")
    for approver, request in ((reviewer, own), (admin, top_up(finance)), (reviewer, top_up(finance))):
        with refused("SECOND_PERSON_REQUIRED"):
            approve_top_up(by(approver), request)
    time.skip(hours=72)
    assert approve_top_up(by(reviewer), own).status == "succeeded"


def test_nor_from_whoever_has_just_set_them_up_but_a_new_clerk_and_reviewer_can_work():
    admin = superuser()
    reviewer, finance = new_staff(admin, "reviewer"), new_staff(admin, "finance")
    with refused("SECOND_PERSON_REQUIRED"):
        approve_top_up(by(reviewer), top_up(admin))
    assert approve_top_up(by(reviewer), top_up(finance)).status == "succeeded"


@pytest.fixture
def granter():
    """A custom role that may grant scopes, with the system and shop domains for 30 days."""
    user = staff(domains=[])
    codenames = ["grant_scope", "grant_platform_scope", "manage_staff", "manage_buyer"]
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    for domain in ("system", "shop"):
        commands.grant_scope(by(None), user, domain=domain, valid_to=clock.now() + timedelta(days=30))
    return user


def test_nobody_changes_their_own_scopes_or_roles(granter):
    for domain in ("shop", "finance"):
        with refused("OWN_ACCOUNT"):
            commands.grant_scope(by(granter), granter, domain=domain)
    with refused("OWN_ACCOUNT"):
        commands.revoke_scope(by(granter), granter.scopes.earliest("pk"), reason="Tidying")
    with refused("OWN_ACCOUNT"):
        commands.edit_staff(by(superuser()), superuser(), name="", phone="", roles=Role.objects.filter(name="finance"))


def test_nobody_grants_or_revokes_what_they_do_not_hold_for_the_whole_period(granter):
    other, week = staff(domains=["finance", "shop"]), clock.now() + timedelta(days=7)
    newcomer, worker = staff(domains=[]), BuyerFactory(kind="service")
    before = list(AdminScope.objects.values())
    for command, target, inputs in (
        (commands.grant_scope, newcomer, {"domain": "finance", "valid_to": week}),
        (commands.grant_scope, newcomer, {"domain": "shop"}),
        (commands.grant_scope, newcomer, {"domain": "shop", "valid_to": week + timedelta(days=30)}),
        (commands.grant_scope, other, {"domain": "shop", "valid_to": week}),
        *((commands.revoke_scope, scope, {"reason": "Spite"}) for scope in other.scopes.all()),
        (commands.save_scope_set, other, {"scopes": [], "seen_set_version": 2, "reason": "Spite"}),
        (commands.grant_duty, worker, {"duty_code": "merchant_support", "valid_to": week}),
        (commands.issue_reset_link, staff(domains=["shop"]), {"reason": "Its scope outlasts mine"}),
    ):
        with refused("PERMISSION_DENIED"):
            command(by(granter), target, **inputs)
    assert list(AdminScope.objects.values())[: len(before)] == before
    scope = commands.grant_scope(by(granter), newcomer, domain="shop", root=MerchantFactory(), valid_to=week)
    assert commands.revoke_scope(by(granter), scope, reason="Done").status == "disabled"


@pytest.mark.parametrize("page", ["/admin/login/", "/shop/nothing", "/shop/cashier/x/"])
def test_a_buyers_other_dead_ends_lead_to_the_shop(client, page):
    assert 'href="/shop/"' in client.get(page).text
