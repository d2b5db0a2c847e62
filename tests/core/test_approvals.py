"""The one way in which a second person confirms. Each app tests which of its commands ask for one."""

from decimal import Decimal
from functools import partial

import pytest
from django.utils import translation

from apps.accounts.commands import disable_account
from apps.accounts.models import Merchant
from apps.catalog.commands import adjust_stock
from apps.core.approvals import commands
from apps.core.models import Approval, AuditLog
from apps.wallets.commands import request_top_up
from tests.factories import BuyerFactory, MerchantFactory, SkuFactory, staff, superuser
from tests.helpers import (
    Corruption,
    assert_consistent,
    assert_named,
    awaiting,
    by,
    confirm,
    corrupt,
    everything,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.notifications.letters import inbox

pytestmark = pytest.mark.django_db


@pytest.fixture
def sku():
    return SkuFactory(product__merchant=Merchant.platform(), stocked=10)


@pytest.fixture
def operator():
    return staff("operator")


def write_off(user, sku, units=4, **values):
    return awaiting(adjust_stock, by(user, **values), sku, change=-units, reason="Mouldy")


def test_nothing_happens_until_it_is_confirmed_and_then_once(sku, operator):
    reviewer, before = staff("reviewer"), everything("Approval", "AuditLog", "OutboxEvent")
    approval = write_off(operator, sku)
    assert everything("Approval", "AuditLog", "OutboxEvent") == before
    run_jobs()
    assert (len(inbox(reviewer)), inbox(operator)) == (1, [])
    client = signed_in(reviewer)
    assert "worth 60.00" in client.get(f"{record_url(approval)}do/APPROVAL_CONFIRM/").text
    for _tap in range(2):
        submit(client, commands.confirm, approval)
    assert (fresh(sku).stock, fresh(approval).status, fresh(approval).reviewed_by) == (6, "succeeded", reviewer)
    assert AuditLog.objects.filter(action_code="SKU_STOCK_ADJUST", operator_id=operator.pk).count() == 1
    run_jobs()
    assert len(inbox(operator)) == 1
    assert_consistent()
    assert_named(Corruption("requests_were_confirmed_by_a_second_person", Approval, {"reviewed_by": operator}))


def test_the_dialog_leads_to_the_request_and_the_record_shows_it(sku, operator):
    client = signed_in(operator)
    reply = submit(client, adjust_stock, sku, change=-4, reason="Mouldy")
    approval = Approval.objects.get()
    page = client.get(reply.url).text
    assert (reply.url, "Nothing is changed yet" in page) == (record_url(approval), True)
    assert ("APPROVAL_CANCEL" in page, "APPROVAL_CONFIRM" in page) == (True, False)
    assert approval.approval_no in client.get(record_url(sku)).text


def test_what_would_be_refused_is_refused_at_once(sku, operator):
    with refused("INSUFFICIENT_STOCK"):
        adjust_stock(by(operator), sku, change=-11, reason="Mouldy")
    assert not Approval.objects.exists()


def test_a_record_has_one_request_for_an_operation_at_a_time(sku, operator):
    first = write_off(operator, sku, request_id="tap")
    assert write_off(operator, sku, request_id="another tap") == first
    with refused("APPROVAL_PENDING"):
        adjust_stock(by(operator), sku, change=-5, reason="Mouldy")
    confirm(first)
    assert write_off(operator, sku, request_id="tap") == first, "a late retry asks for nothing more"
    assert write_off(operator, sku) != first


def test_its_maker_can_only_withdraw_it(sku):
    maker = superuser()
    approval = write_off(maker, sku)
    with refused("SECOND_PERSON_REQUIRED"):
        confirm(approval, maker)
    with refused("PERMISSION_DENIED"):
        commands.cancel(by(staff("reviewer")), approval)
    commands.cancel(by(maker), approval)
    with refused("ILLEGAL_STATE"):
        confirm(approval)
    commands.reject(by(staff("reviewer")), write_off(maker, sku), reason="Count again")
    assert fresh(sku).stock == 10


def test_only_its_maker_and_reviewers_of_its_domain_see_it(sku, operator):
    approval = write_off(operator, sku)
    outsiders = [staff("operator"), staff("reviewer", domains=["finance"])]
    outsiders.append(staff("reviewer", domains=["shop"], root=MerchantFactory()))
    assert [signed_in(user).get(record_url(approval)).status_code for user in outsiders] == [404, 404, 404]
    with refused("NOT_FOUND"):
        confirm(approval, outsiders[1])


def test_it_is_not_done_once_its_figures_or_its_makers_rights_have_changed(sku, operator):
    with translation.override("zh-hans"):
        approval = write_off(operator, sku)
    corrupt(sku, price=1500)
    with refused("APPROVAL_OUTDATED"):
        confirm(approval)
    corrupt(sku, price=15)
    disable_account(by(None), operator, reason="Left")
    with refused("APPROVAL_OUTDATED"):
        confirm(approval)
    corrupt(operator, is_active=True)
    assert (confirm(approval).status, fresh(sku).stock) == ("succeeded", 6)


def test_an_edit_waits_whole_and_shows_each_change(operator):
    merchant, client = MerchantFactory(commission_rate=500), signed_in(operator)
    form = {"name": merchant.name, "contact_name": "Desk", "commission_rate": "5", "is_active": "on"}
    client.post(f"{record_url(merchant)}change/", form, follow=True)
    assert (fresh(merchant).contact_name, Approval.objects.count()) == ("Desk", 0)
    page = client.post(
        f"{record_url(merchant)}change/", {**form, "commission_rate": "0", "address": "Lane 2"}, follow=True
    )
    assert ("5% → 0%" in page.text, "→ Lane 2" in page.text, "changed successfully" in page.text) == (True, True, False)
    assert (fresh(merchant).commission_rate, fresh(merchant).address) == (500, "")
    again = client.post(f"{record_url(merchant)}change/", {**form, "commission_rate": "1"}, follow=True)
    assert "already awaits a second person" in again.text
    confirm()
    assert (fresh(merchant).commission_rate, fresh(merchant).address) == (0, "Lane 2")


def test_a_new_merchant_waits_only_if_it_would_pay_less_than_any_other(operator):
    MerchantFactory(commission_rate=500)
    for name, rate in (("Usual", "5"), ("Favoured", "1")):
        signed_in(operator).post("/admin/accounts/merchant/add/", {"name": name, "commission_rate": rate})
    new = Merchant.objects.filter(name__in=["Usual", "Favoured"]).order_by("pk")
    assert list(new.values_list("commission_rate", flat=True)) == [500]
    confirm()
    assert list(new.values_list("commission_rate", flat=True)) == [500, 100]


def test_the_queue_leads_to_the_reviews_that_have_their_own_records():
    request_top_up(by(staff("finance")), user=BuyerFactory(), amount=Decimal(5), reference="B-1")
    others = signed_in(staff("reviewer")).get("/admin/core/approval/").context["others"]
    assert [(queue["label"], queue["count"]) for queue in others] == [("Top-ups to review", 1)]


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_requests_and_confirmations_that_race_take_effect_once(sku, operator):
    ask = partial(adjust_stock, by(operator), sku, change=-4, reason="Mouldy")
    assert set(race([ask] * 4)) == {"AWAITING_APPROVAL"}
    approval = Approval.objects.get()
    results = race([partial(confirm, approval, staff("reviewer")) for _reviewer in range(4)])
    assert (results.count("ILLEGAL_STATE"), fresh(sku).stock) == (3, 6)
