"""Email goes only where its owner has confirmed it."""

import re

import pytest
from django.test import Client

from apps.accounts.commands import issue_reset_link
from apps.notifications.models import NotificationLog
from tests.factories import BuyerFactory, fund, staff
from tests.helpers import Api, by, fresh, run_jobs, signed_in

pytestmark = pytest.mark.django_db(transaction=True)


def sent(mail):
    run_jobs()
    letters, mail.received = mail.received, []
    return [(letter["To"], re.findall(r"http://testserver(/email/\S+)", letter.get_content())) for letter in letters]


def test_an_address_gets_one_link_and_nothing_else_until_it_is_confirmed(mail):
    buyer = BuyerFactory()
    assert Api(buyer).patch("me", {"email": "new@example.com"}).json()["confirmed_email"] == ""
    fund(buyer, "1.00")
    [(address, [link])] = sent(mail)
    assert address == "new@example.com"
    assert link not in str(list(NotificationLog.objects.values())), "staff read the log"
    assert (Client().get(link).status_code, fresh(buyer).confirmed_email) == (200, "")
    assert Client().post(link.replace("/email/", "/email/x")).status_code == 409
    Client().post(link)
    fund(buyer, "1.00")
    assert sent(mail) == [("new@example.com", [])]

    Api(buyer).patch("me", {"email": ""})
    assert Client().post(link).status_code == 409
    fund(buyer, "1.00")
    assert sent(mail) == []


def test_a_strangers_mailbox_cannot_be_flooded(mail):
    client = signed_in(staff())
    pages = [client.post("/admin/email/", {"email": "stranger@example.com"}) for _attempt in range(4)]
    assert "At most 3 confirmation emails" in pages[-1].text
    assert len(sent(mail)) == 3


def test_a_reset_is_told_to_the_old_address_even_if_the_thief_is_quicker(mail):
    buyer = BuyerFactory(email="owner@example.com", confirmed_email="owner@example.com")
    issue_reset_link(by(staff("support")), buyer, reason="Rang")
    Api(buyer).patch("me", {"email": ""})
    assert sent(mail) == [("owner@example.com", [])]
