from decimal import Decimal

import pytest
from django.db.models import F

from apps.catalog.models import Sku
from apps.core.types.money import MAX_MONEY
from apps.wallets.commands import approve_top_up, reject_top_up, request_top_up
from apps.wallets.models import Bill, TopUp, Wallet
from tests.factories import BuyerFactory, SkuFactory, funded_buyer, staff, superuser
from tests.helpers import (
    Api,
    Corruption,
    assert_consistent,
    assert_named,
    by,
    everything,
    race,
    refused,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db


def requested(buyer=None, amount="100.00", reference="BANK-1", maker=None):
    maker = maker or superuser()
    return request_top_up(by(maker), user=buyer or BuyerFactory(), amount=Decimal(amount), reference=reference)


def test_only_a_second_persons_approval_credits_the_wallet():
    top_up = requested()
    with refused("SECOND_PERSON_REQUIRED"):
        approve_top_up(by(superuser()), top_up)
    assert Api(top_up.user).get("wallet").json()["balance"] == "0.00"
    approve_top_up(by(staff("reviewer")), top_up)
    assert Api(top_up.user).get("wallet").json()["balance"] == "100.00"
    assert_consistent()


def test_a_reference_is_credited_once_unless_it_was_rejected():
    first = requested()
    for retyped in (" bank-1", "BANK - 1", "ＢＡＮＫ－１"):
        with refused("DUPLICATE_REFERENCE"):
            requested(reference=retyped)
    reject_top_up(by(staff("reviewer")), first, reason="Wrong buyer")
    assert requested().status == "pending_review"


def test_it_needs_the_finance_domain_and_a_buyer():
    with refused("PERMISSION_DENIED"):
        requested(maker=staff("finance", domains=["shop"]))
    with refused("INVALID_INPUT"):
        requested(staff())


@pytest.mark.parametrize("amount", ["0.001", "-1", "0", "NaN", "1e30"])
def test_a_bad_amount_is_refused_and_nothing_is_written(amount):
    buyer, client = BuyerFactory(), signed_in(superuser())
    before = everything()
    page = submit(client, request_top_up, user=buyer.pk, amount=amount, reference="R")
    assert list(page.context["form"].errors) == ["amount"]
    with refused("INVALID_AMOUNT"):
        requested(buyer, amount)
    assert everything() == before


def test_a_credit_that_would_overflow_the_balance_is_refused():
    top_up, reviewer = requested(funded_buyer(MAX_MONEY), "0.01"), staff("reviewer")
    before = everything()
    with refused("BALANCE_OVERFLOW"):
        approve_top_up(by(reviewer), top_up)
    assert everything() == before


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_approvals_racing_on_a_new_wallet_credit_each_top_up_once():
    buyer, reviewer = BuyerFactory(), staff("reviewer")
    top_ups = [requested(buyer, reference=f"B{number}") for number in range(4)]
    results = race([lambda top_up=top_up: approve_top_up(by(reviewer), top_up) for top_up in top_ups * 2])
    assert (results.count("ILLEGAL_STATE"), Wallet.objects.get(user=buyer).balance) == (4, 400)
    assert_consistent()


@pytest.mark.parametrize(
    "corruption",
    [
        Corruption("balances_equal_their_bills", Wallet, {"balance": 1}),
        Corruption("balances_equal_their_bills", Bill, {"amount": 1}),
        Corruption("top_ups_are_reviewed_and_billed", TopUp, {"reviewed_by": F("requested_by")}),
        Corruption("sku_stock_equals_its_flows", Sku, {"stock": 9}),
    ],
    ids=str,
)
def test_a_corrupted_row_is_named(corruption):
    funded_buyer()
    SkuFactory(stocked=3)
    assert_named(corruption)
