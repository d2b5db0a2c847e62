from decimal import Decimal

import pytest
from django.urls import reverse

from apps.core.models import AuditLog
from apps.notifications.models import Message
from apps.orders.commands import correct_order_address
from apps.support import commands
from apps.support.models import GoodwillCredit
from apps.wallets.models import Bill, Wallet
from tests.factories import BuyerFactory, funded_buyer, staff, superuser
from tests.helpers import (
    Corruption,
    assert_consistent,
    assert_named,
    by,
    confirm,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.incidents.remedies import cases
from tests.orders import shop

pytestmark = pytest.mark.django_db
BEIJING = {"name": "Receiver", "phone": "13900139000", "district_code": "110105", "detail": "2 New Road"}


def request(buyer, amount="20.00", **more):
    return commands.request_goodwill(by(superuser()), buyer, amount=Decimal(amount), reason="Late parcel", **more)


def test_a_goodwill_credit_is_paid_once_after_a_second_persons_review():
    buyer = BuyerFactory()
    submit(signed_in(staff("support", domains=["shop"])), commands.request_goodwill, buyer, amount="20", reason="Late")
    credit = GoodwillCredit.objects.get()
    with refused("SECOND_PERSON_REQUIRED"):
        commands.approve_goodwill(by(superuser()), request(BuyerFactory()))
    with refused("NOT_FOUND"):
        commands.approve_goodwill(by(staff("reviewer", domains=["shop"])), credit)
    assert not Bill.objects.exists()
    commands.approve_goodwill(by(staff("reviewer")), credit)
    with refused("ILLEGAL_STATE"):
        commands.approve_goodwill(by(superuser()), credit)
    run_jobs()
    assert Wallet.objects.get(user=buyer).balance == Decimal("20.00")
    assert "20.00" in Message.of(buyer.pk).get().body
    assert_consistent()


def test_requests_that_are_refused_and_a_rejection_that_pays_nothing():
    buyer, order = BuyerFactory(), shop.paid({shop.goods(): 1})
    for wrong in ({"amount": "2000.01"}, {"order": order}):
        with refused("INVALID_INPUT"):
            request(buyer, **wrong)
    with refused("ILLEGAL_STATE"):
        request(staff())
    credit = request(buyer, "2000.00")
    with refused("GOODWILL_PENDING"):
        request(buyer)
    commands.reject_goodwill(by(staff("reviewer")), credit, reason="Too much")
    run_jobs()
    assert not Wallet.objects.filter(user=buyer).exists()
    assert "Too much" in Message.of(superuser().pk).get(template_code="goodwill.rejected").body
    assert request(buyer).status == "pending_review"


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_two_reviewers_at_once_pay_once():
    credit, reviewers = request(BuyerFactory()), (superuser("second"), superuser("third"))
    results = race([lambda user=user: commands.approve_goodwill(by(user), credit) for user in reviewers])
    assert (results.count("ILLEGAL_STATE"), Wallet.objects.get().balance) == (1, Decimal("20.00"))


@pytest.mark.parametrize("values", [{"amount": 21}, {"status": "rejected"}, {"reviewed_by": None}], ids=str)
def test_a_corrupt_credit_is_named(values):
    commands.approve_goodwill(by(superuser("second")), request(BuyerFactory()))
    assert_named(Corruption("goodwill_is_reviewed_and_paid_once", GoodwillCredit, values))


def test_an_address_is_corrected_with_a_reason_until_the_order_is_shipped():
    order, helper = shop.paid({shop.goods(): 1}), staff("support")
    client = signed_in(helper)
    start = client.get(f"{record_url(order)}do/ORDER_ADDRESS_CORRECT/").context["form"].initial
    assert "already has" in submit(client, correct_order_address, order, **start, reason="Rang").text
    assert submit(client, correct_order_address, order, **BEIJING).context["form"].errors.keys() == {"reason"}
    submit(client, correct_order_address, order, **BEIJING, reason="Moved")
    assert fresh(order).receiver_address == order.receiver_address, "another place and another phone"
    confirm()
    changed = fresh(order)
    assert (changed.province_code, changed.receiver_phone) == ("110000", "13900139000")
    assert changed.receiver_address.endswith("朝阳区 2 New Road")
    audit = AuditLog.objects.get(action_code="ORDER_ADDRESS_CORRECT")
    assert (audit.reason, audit.before_snapshot["receiver_address"]) == ("Moved", order.receiver_address)
    run_jobs()
    assert Message.of(order.user_id).filter(template_code="order.address_corrected").exists()
    shop.ship(order)
    with refused("ILLEGAL_STATE"):
        correct_order_address(by(helper), order, **{**BEIJING, "detail": "3"}, reason="Again")
    assert_consistent()


def test_the_buyers_page_shows_each_list_within_permission_and_scope():
    buyer, sku = funded_buyer(), shop.goods()
    orders, strangers = [shop.paid({sku: 1}, buyer) for _ in range(6)], shop.paid({sku: 1})
    url, helper = f"/admin/buyers/{buyer.pk}/", signed_in(staff("support", domains=["shop"]))
    submit(helper, commands.add_note, buyer, text="<b>Ring after six</b>")
    assert url in helper.get(record_url(buyer)).text

    page = helper.get(url).text
    assert "&lt;b&gt;Ring after six" in page
    assert [order.order_no in page for order in (orders[-1], orders[0], strangers)] == [True, False, False]
    assert f"{record_url(orders[-1])}do/AFTER_SALE_OPEN/" in page
    assert orders[0].order_no in helper.get(f"{url}orders.order/").text

    bill, clerk = buyer.wallet.bills.latest("pk").bill_no, signed_in(staff("finance"))
    assert (bill in page, bill in clerk.get(url).text, "Ring after" in clerk.get(url).text) == (False, True, False)
    assert clerk.get(f"{url}console.buyernote/").status_code == 404
    assert signed_in(staff("support", domains=["cloud"])).get(url).status_code == 404
    assert signed_in(staff()).get(url).status_code == 403
    assert helper.get(f"/admin/buyers/{superuser().pk}/").status_code == 404
    assert signed_in(superuser()).get(url).status_code == 200


def test_the_buyers_page_lists_an_incident_once_with_its_remedy():
    incident, right, spare = cases.dead_sheep()
    remedy = cases.offered(incident, "replace", right, asset=spare)
    incident.impacts.update(user_id=right.user_id)
    assert incident.impacts.count() > 1
    client, url = signed_in(staff("support")), f"/admin/buyers/{right.user_id}/"
    assert list(client.get(f"{url}incidents.incident/").context["page"]) == [incident]
    assert remedy.remedy_no in client.get(url).text
    assert incident.event_no not in client.get(f"/admin/buyers/{BuyerFactory().pk}/").text


def test_the_buyers_page_says_what_it_withholds_and_why():
    url = reverse("buyer", args=[funded_buyer().pk])
    narrow = signed_in(staff("support", domains=["shop"])).get(url).context
    assert "Withdrawals" in narrow["no_permission"]
    assert "Wallets (Finance)" in narrow["no_scope"]
    whole = signed_in(staff("support")).get(url).context
    assert whole["no_scope"] == []
    assert "Wallets" in [table.title for table in whole["tables"]]
