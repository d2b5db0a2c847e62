from decimal import Decimal
from functools import partial

import pytest

from apps.wallets import commands
from apps.wallets.models import Withdrawal
from tests.factories import BuyerFactory, funded_buyer, staff, superuser
from tests.helpers import (
    Api,
    assert_consistent,
    by,
    everything,
    fresh,
    race,
    record_url,
    refused,
    signed_in,
    submit,
)
from tests.wallets.money import BANK, balance, earning_merchant, events, withdraw

pytestmark = pytest.mark.django_db


def test_a_request_holds_the_money_and_keeps_the_account_as_it_was_given():
    buyer = funded_buyer("100.00")
    api, body = Api(buyer), {**BANK, "amount": "60.00", "account_no": "６２２２ 0000-0000 0001 234"}
    shown = api.post("wallet/withdrawals", body, key="once").json()
    assert api.post("wallet/withdrawals", body, key="once").json() == shown
    assert (shown["status"], shown["account_no"], balance(buyer)) == ("pending_review", "****1234", 40)
    assert Withdrawal.objects.get().account_no == "6222000000000001234"
    assert "6222000000000001234" not in str(everything("Withdrawal"))
    assert Api(BuyerFactory()).get(f"wallet/withdrawals/{shown['id']}").status_code == 404
    assert api.post(f"wallet/withdrawals/{shown['id']}/cancel").json()["status"] == "cancelled"
    assert (balance(buyer), events("withdrawal.returned")) == (100, 0)
    assert_consistent()


@pytest.mark.parametrize(
    ("given", "shown"), [("138 0013 8000", "****8000"), ("buyer@example.com", "bu****@example.com")]
)
def test_alipay_takes_a_mobile_number_or_an_email_address(given, shown):
    body = {**BANK, "amount": "1", "account_type": "alipay", "account_no": given}
    reply = Api(funded_buyer()).post("wallet/withdrawals", body).json()
    assert (reply["account_no"], reply["bank_name"]) == (shown, "")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        *(({"amount": amount}, "INVALID_INPUT") for amount in ("0", "0.001", "-1", "NaN", "1e30")),
        ({"amount": "100.01"}, "INSUFFICIENT_BALANCE"),
        ({"account_name": " "}, "INVALID_INPUT"),
        ({"account_name": "买家\uffff"}, "INVALID_INPUT"),
        ({"bank_name": "银行\u202e"}, "INVALID_INPUT"),
        ({"bank_name": ""}, "INVALID_INPUT"),
        ({"account_no": "6.22E+18"}, "INVALID_INPUT"),
        ({"account_type": "alipay"}, "INVALID_INPUT"),
        ({"account_type": "cash"}, "INVALID_INPUT"),
    ],
)
def test_a_bad_request_writes_nothing(change, code):
    api = Api(funded_buyer("100.00"))
    before = everything()
    assert api.post("wallet/withdrawals", {**BANK, "amount": "1.00", **change}).json()["code"] == code
    assert everything() == before


def test_only_a_few_can_await_review():
    buyer = funded_buyer("100.00")
    for _request in range(5):
        withdraw(buyer, "1.00")
    with refused("TOO_MANY_WITHDRAWALS"):
        withdraw(buyer, "1.00")
    assert balance(buyer) == 95


@pytest.mark.parametrize("approved_first", [False, True])
def test_a_rejected_one_returns_to_the_balance(approved_first):
    buyer, reviewer = funded_buyer("100.00"), signed_in(staff("reviewer"))
    withdrawal = withdraw(buyer, "60.00")
    assert BANK["account_no"] in reviewer.get(record_url(withdrawal)).text
    if approved_first:
        submit(reviewer, commands.approve_withdrawal, withdrawal)
        with refused("ILLEGAL_STATE"):
            commands.cancel_withdrawal(by(buyer), withdrawal)
    submit(reviewer, commands.reject_withdrawal, withdrawal, reason="Not your account")
    assert Api(buyer).get("wallet/withdrawals").json()["results"][0]["return_reason"] == "Not your account"
    assert (balance(buyer), events("withdrawal.returned")) == (100, 1)
    assert_consistent()


def test_merchant_staff_withdraw_their_own_released_money_only():
    wallet, other = earning_merchant(), earning_merchant()
    clerk = BuyerFactory(kind="merchant", merchant=wallet.merchant)
    clerk.groups.set(staff("merchant").groups.all())
    with refused("NOT_FOUND"):
        commands.request_merchant_withdrawal(by(clerk), other, amount=Decimal(1), **BANK)
    with refused("INSUFFICIENT_BALANCE"):
        commands.request_merchant_withdrawal(by(clerk), wallet, amount=Decimal("95.01"), **BANK)
    withdrawal = commands.request_merchant_withdrawal(by(clerk), wallet, amount=Decimal(95), **BANK)
    assert (fresh(wallet).balance, fresh(wallet).locked) == (0, 200)
    with refused("PERMISSION_DENIED"):
        commands.approve_withdrawal(by(clerk), withdrawal)


@pytest.mark.parametrize("maker", [lambda: staff("finance", "reviewer"), superuser])
def test_whoever_asks_for_a_merchant_cannot_approve(maker):
    wallet, maker = earning_merchant(), maker()
    submit(signed_in(maker), commands.request_merchant_withdrawal, wallet, amount="50", **BANK)
    withdrawal = Withdrawal.objects.get(merchant=wallet.merchant)
    with refused("SECOND_PERSON_REQUIRED"):
        commands.approve_withdrawal(by(maker), withdrawal)
    assert commands.approve_withdrawal(by(staff("reviewer")), withdrawal).status == "pending_payout"


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_races_never_overdraw_return_twice_or_export_twice():
    buyer, finance, reviewer = funded_buyer("100.00"), staff("finance"), staff("reviewer")
    assert race([partial(withdraw, buyer, "30.00")] * 6).count("INSUFFICIENT_BALANCE") == 3
    first, *others = Withdrawal.objects.all()
    endings = [
        partial(commands.cancel_withdrawal, by(buyer), first),
        partial(commands.reject_withdrawal, by(reviewer), first, reason="No"),
    ]
    assert (race(endings * 2).count("ILLEGAL_STATE"), balance(buyer)) == (3, 40)
    for withdrawal in others:
        commands.approve_withdrawal(by(reviewer), withdrawal)
    assert race([partial(commands.export_payouts, by(finance))] * 4).count("NOTHING_TO_PAY") == 3
    assert_consistent()
