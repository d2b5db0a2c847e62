from decimal import Decimal
from io import BytesIO

import openpyxl
import pytest
from django.db import DatabaseError, transaction

from apps.accounts.commands import edit_profile, enable_account
from apps.accounts.models import User, WeChatIdentity
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.core.models import AuditLog
from apps.orders.commands import place_order
from apps.orders.models import Order
from apps.storefront import commands
from apps.storefront.views import DOWNLOADS_AN_HOUR
from apps.support.commands import request_goodwill
from apps.wallets.commands import request_withdrawal
from apps.wallets.models import Bill
from tests.cloud import cycle, offers
from tests.factories import PASSWORD, BuyerFactory, fund, funded_buyer, staff, superuser
from tests.farm import rights
from tests.fulfillment import deliveries
from tests.helpers import (
    Api,
    assert_consistent,
    by,
    corrupt,
    everything,
    fresh,
    named_by,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
)
from tests.orders import shop

pytestmark = pytest.mark.django_db
PERSON = {"name": "Marked Name", "phone": "13912345678", "detail": "7 Marked Lane"}


def obstacles(user):
    return [each["code"] for each in Api(user).get("me/closing").json()["obstacles"]]


def close(user, password=PASSWORD):
    return Api(user).post("me/closing", {"password": password})


def finished_buyer(time):
    """With a shop order and a flash purchase that were both sent home, and nothing left open."""
    user = fund(BuyerFactory(username="marked-user"), "28.00")
    edit_profile(by(user), name=PERSON["name"], phone=PERSON["phone"], email="marked@example.com")
    WeChatIdentity.objects.create(user=user, openid="marked-openid")
    api, address = Api(user), deliveries.saved_address(user, **PERSON)
    body = {"lines": shop.lines({shop.goods(): 1}), "address_id": address.pk, "note": "Marked note", "pay_now": True}
    order = shop.ship(Order.objects.get(group_order=api.post("group-orders", body).json()["id"]))
    api.post(f"orders/{order.pk}/receive")
    purchase = cycle.paid(offers.batch_with_choices(), 1, user)
    freight = api.post(f"cloud/purchases/{purchase.pk}/freight-orders", {"address_id": address.pk}).json()
    api.post(f"cloud/freight-orders/{freight['id']}/pay", {"method": "balance"})
    api.post(f"packages/{deliveries.send(purchase.order.fulfillments.get()).pk}/receive")
    assert obstacles(user) == ["orders"]
    time.advance(days=20)
    time.advance(days=20)
    return fresh(user)


def test_closing_leaves_the_books_and_names_the_buyer_only_in_the_sealed_audit_log(time):
    user = finished_buyer(time)
    books = list(Bill.objects.values()), list(Order.objects.values_list("order_no", "pay_amount", "status"))
    api = Api(user)
    assert api.post("me/closing", {"password": PASSWORD}).status_code == 204
    assert api.get("me").status_code == 401
    assert (list(Bill.objects.values()), list(Order.objects.values_list("order_no", "pay_amount", "status"))) == books
    run_jobs()
    marks = ("arked", PERSON["phone"])
    assert [table for table, rows in everything().items() if any(mark in str(rows) for mark in marks)] == [
        "core.AuditLog"
    ]
    assert_consistent()

    admin = signed_in(superuser())
    freight = CloudFreightOrder.objects.get()
    rows = [user, freight, freight.fulfillment, *user.orders.all(), *AuditLog.objects.filter(operator_id=user.pk)]
    for page in (*map(record_url, rows), f"/admin/buyers/{user.pk}/", "/admin/notifications/notificationlog/"):
        reply = admin.get(page)
        assert (reply.status_code, [mark for mark in marks if mark in reply.text]) == (200, []), page
    with refused("ILLEGAL_STATE"):
        enable_account(by(superuser()), user)
    assert Api().post("auth/register", {"username": "marked-user", "password": PASSWORD}).status_code == 201

    with pytest.raises(DatabaseError), transaction.atomic():
        CloudFreightOrder._base_manager.update(address_snapshot={"name": "Forged"})
    order = user.orders.earliest("pk")
    corrupt(order, receiver_phone=PERSON["phone"])
    corrupt(user, is_active=True)
    assert named_by("closed_accounts_name_nobody") == [order, user]


def spent(amount, buy):
    user = fund(BuyerFactory(), amount)
    buy(user)
    return user


def withdrawing(user):
    account = {"account_type": "alipay", "account_name": "A name", "account_no": "13800138000"}
    request_withdrawal(by(user), amount=Decimal("10.00"), **account)


def compensated(user):
    request_goodwill(by(staff("support")), user, amount=Decimal(1), reason="Late")
    return user


def with_a_new_phone(user):
    for phone in ("13800138000", "13800138001"):
        edit_profile(by(user), phone=phone)
    return user


@pytest.mark.parametrize(
    ("buyer", "codes"),
    [
        (lambda: funded_buyer("0.01"), ["balance"]),
        (lambda: spent("10.00", withdrawing), ["withdrawals"]),
        (lambda: compensated(BuyerFactory()), ["credits"]),
        (lambda: shop.placed({shop.goods(): 1}, BuyerFactory()).user, ["orders"]),
        (lambda: spent("10.00", lambda user: shop.ask(shop.paid({shop.goods(): 1}, user))), ["refunds", "orders"]),
        (lambda: rights.allocated_right(rights.land_plan(plot := rights.plot()), plot).user, ["balance", "orders"]),
        (lambda: with_a_new_phone(BuyerFactory()), ["held"]),
    ],
)
def test_closing_waits_for_open_money_and_goods(buyer, codes):
    user = buyer()
    assert obstacles(user) == codes
    reply = close(user).json()
    assert (reply["code"], [each["code"] for each in reply["details"]]) == ("ACCOUNT_IN_USE", codes)
    assert fresh(user).is_active


def test_closing_waits_for_consigned_goods(time):
    assert "holdings" in obstacles(cycle.consigning_batch(time, (3,)).holdings.get().user)


def test_wrong_passwords_close_nothing_and_lock_their_sender_out():
    user = BuyerFactory()
    assert [close(user, "wrong").status_code for _try in range(4)] == [400] * 4
    close(user, "")
    assert (close(user).status_code, fresh(user).is_active) == (429, True)


def test_an_account_without_a_password_closes_with_those_that_were_joined_into_it():
    user = BuyerFactory()
    user.set_unusable_password()
    user.save()
    earlier = User.objects.create(username="earlier", name="Marked", password="!", is_active=False, joined_into=user)
    assert close(user, "").status_code == 204
    assert (fresh(earlier).name, fresh(earlier).username.startswith("closed")) == ("", True)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_an_order_and_a_closing_at_once_never_both_succeed():
    sku = shop.goods()
    for user in BuyerFactory.create_batch(6):
        closing = lambda user=user: commands.close_account(by(user), password=PASSWORD)  # noqa: E731
        race([closing, lambda user=user: place_order(by(user), **shop.body({sku: 1}))])
        assert bool(fresh(user).closed_at) != user.orders.exists()
    assert_consistent()


def link(user):
    return Api(user).get("me/data").json()["url"]


def test_the_download_has_the_buyers_own_records_as_text_and_nobody_elses(time, client):
    user = finished_buyer(time)
    deliveries.saved_address(user, name="=1+1")
    deliveries.saved_address(shop.paid({shop.goods(): 1}).user, name="A stranger")
    reply = client.get(link(user))
    book = openpyxl.load_workbook(BytesIO(reply.getvalue()))
    cells = {cell.value: cell.data_type for sheet in book for row in sheet for cell in row}
    assert {*PERSON.values(), "marked@example.com", "marked-openid", "Marked note", "Order payment"} <= cells.keys()
    assert (book["Orders"].max_row, cells["=1+1"], "A stranger" in cells) == (3, "s", False)
    assert user.password not in cells
    assert "no-store" in reply["Cache-Control"]


def test_its_link_ends_with_time_or_a_new_password_and_is_limited(client, monkeypatch):
    user = BuyerFactory()
    address = link(user)
    assert client.get(address[:-1]).status_code == 404
    answers = [client.get(address).status_code for _tap in range(DOWNLOADS_AN_HOUR + 1)]
    assert answers == [200] * DOWNLOADS_AN_HOUR + [429]
    with monkeypatch.context() as patch:
        patch.setattr("apps.storefront.own_data.LINK_SECONDS", -1)
        assert client.get(address).status_code == 404
    user.set_password("another")
    user.save()
    assert client.get(address).status_code == 404
