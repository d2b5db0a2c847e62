"""A supervisor staffs their own warehouse, and gains no account that works elsewhere."""

import re
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client

from apps.accounts import commands as accounts
from apps.accounts import resets
from apps.accounts.models import User
from apps.core import clock
from apps.core.commands import require_second_person
from apps.overseas.resources.operators import commands
from tests.accounts.desk import on_duty
from tests.factories import PASSWORD, BuyerFactory, MerchantFactory, staff, superuser
from tests.helpers import assert_consistent, by, everything, fresh, race, record_url, refused, signed_in, submit
from tests.overseas.site import Site


def hire(site, username="ana"):
    return commands.create_operator(by(site.boss), site.warehouse, username=username, name="Ana", duty_code="warehouse")


def assign(site, user, duty_code="warehouse"):
    return commands.assign_operator(by(site.boss), site.warehouse, username=user.username, duty_code=duty_code)


def link_for(site, user):
    return commands.issue_operator_link(by(site.boss), site.warehouse, operator_id=user.pk, reason="Forgotten")


def duties_of(user):
    return [(duty.duty_code, duty.root) for duty in user.duties.filter(status="enabled").order_by("pk")]


def test_a_new_operator_chooses_a_password_works_and_is_removed(site):
    office, phone = signed_in(site.boss), Client()
    done = submit(office, commands.create_operator, site.warehouse, username="ana", name="Ana", duty_code="warehouse")
    page, ana = office.get(done.url).text, User.objects.get(username="ana")
    assert "Has not chosen a password" in page
    form = phone.get(re.search(r"/reset/[^<]+", page)[0]).url
    assert 'href="/pda/"' in phone.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD}).text
    pda = site.pda(ana)
    assert [row["id"] for row in pda.get("warehouses").json()] == [site.warehouse.pk]

    dialog = office.get(f"{record_url(site.warehouse)}do/OS_OPERATOR_REMOVE/?operator_id={ana.pk}")
    assert dialog.context["form"]["operator_id"].value() == ana.pk
    submit(office, commands.remove_operator, site.warehouse, operator_id=ana.pk, reason="Left")
    assert pda.get("warehouses").status_code == 403
    assert_consistent()


def test_assigning_changes_the_duty_here_and_nothing_elsewhere(site):
    abroad = Site(code="HAM1")
    user, there = abroad.worker, ("warehouse", abroad.warehouse)
    for duty_code in ("warehouse", "warehouse_lead"):
        assign(site, user, duty_code)
        assert duties_of(user) == [there, (duty_code, site.warehouse)]
    commands.remove_operator(by(site.boss), site.warehouse, operator_id=user.pk, reason="Went back")
    assert duties_of(user) == [there]
    assert_consistent()


def test_nothing_outside_their_warehouse_or_its_duties(site):
    abroad, closed = Site(code="HAM1"), on_duty("farming")
    shut = {"farm_enabled": False, "mobile_enabled": False, "default_workspace": "farm_work"}
    accounts.choose_workspaces(by(None), closed.service_profile, **shut)
    strangers = [BuyerFactory(), staff(), on_duty(merchant=MerchantFactory()), closed]
    before = everything()
    for stranger in strangers:
        with refused("INVALID_INPUT"):
            assign(site, stranger)
    with refused("PERMISSION_DENIED"):
        assign(site, site.worker, "platform_support")
    with refused("USERNAME_TAKEN"):
        hire(site, site.worker.username.upper())
    for warehouse, code in ((abroad.warehouse, "NOT_FOUND"), (site.warehouse, "INVALID_INPUT")):
        for command in (commands.remove_operator, commands.issue_operator_link):
            with refused(code):
                command(by(site.boss), warehouse, operator_id=abroad.worker.pk, reason="Spite")
    assert everything() == before


def test_a_link_is_given_only_for_an_account_that_is_the_warehouses_alone(site):
    assert resets.open_link(link_for(site, hire(site))).kind == "password"
    abroad, farm_hand, former = Site(code="HAM1"), hire(site, "ben"), hire(site, "cai")
    accounts.grant_duty(by(None), farm_hand, duty_code="farming")
    accounts.revoke_duty(by(None), accounts.grant_duty(by(None), former, duty_code="inspection"), reason="For now")
    unused = accounts.create_staff(by(superuser()), username="dan", kind="service")
    for user in (hire(abroad, "eve"), farm_hand, former, unused):
        assign(site, user)
        with refused("PERMISSION_DENIED"):
            link_for(site, user)
    assert signed_in(site.boss).get(record_url(site.warehouse)).text.count("OS_OPERATOR_RESET_LINK/?") == 1


def test_a_link_dies_when_its_account_gets_work_elsewhere(site):
    ana = hire(site)
    token = resets.link_tokens.make_token(ana)
    assign(Site(code="HAM1"), ana)
    with refused("LINK_USED"):
        accounts.set_password_by_link(by(None), fresh(ana), token=token, password=PASSWORD)


def test_a_duty_ends_no_later_than_its_givers_scope(site):
    lasting, end = hire(site, "ben"), clock.now() + timedelta(days=7)
    accounts.grant_scope(by(None), site.boss, domain="overseas", root=site.warehouse, valid_to=end)
    assert hire(site).duties.get().valid_to == end
    with refused("PERMISSION_DENIED"):
        link_for(site, lasting)


@pytest.mark.parametrize("hours", [0, 71])
def test_a_new_operator_is_no_second_person_for_their_supervisor(site, time, hours):
    ana = hire(site)
    time.skip(hours=hours)
    with refused("SECOND_PERSON_REQUIRED"):
        require_second_person(by(site.boss), ana.pk)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_two_supervisors_at_once_leave_one_duty():
    site, user = Site(), on_duty("farming")
    race([partial(assign, site, user, duty_code) for duty_code in ("warehouse", "warehouse_lead") * 2])
    assert len([code for code, root in duties_of(user) if root == site.warehouse]) == 1
    assert_consistent()
