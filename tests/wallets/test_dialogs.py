import uuid
from decimal import Decimal

import pytest

from apps.wallets import commands
from apps.wallets.models import MerchantWallet, Withdrawal
from tests.factories import funded_buyer, staff
from tests.helpers import by, record_url, signed_in
from tests.portal.merchants import colleague
from tests.wallets.money import earning_merchant

pytestmark = pytest.mark.django_db
PHONE = "13912345678"
ALIPAY = {"account_type": "alipay", "account_name": "Holder", "account_no": PHONE}


def test_the_whole_account_is_shown_only_to_whoever_must_act_on_it():
    buyer, people = funded_buyer(), [staff("reviewer"), staff("finance")]
    reviewer, payer = map(signed_in, people)
    row = commands.request_withdrawal(by(buyer), amount=Decimal("12.50"), **ALIPAY)
    commands.request_withdrawal(by(buyer), amount=Decimal("0.25"), **ALIPAY)

    def sees():
        return [PHONE in client.get(record_url(row)).text for client in (reviewer, payer)]

    assert sees() == [True, False]
    dialog = reviewer.get(f"{record_url(row)}do/{commands.approve_withdrawal.code}/").text.split('role="dialog"')[1]
    assert PHONE in dialog
    assert "¥12.50 will be paid out" in dialog
    bulk = reviewer.get(f"/admin/core/operation/bulk/{commands.approve_withdrawal.code}/")
    assert (bulk.text.count(PHONE), bulk.context["total"]) == (2, "12.75")
    commands.approve_withdrawal(by(people[0]), row)
    assert sees() == [False, True]
    assert "1, ¥12.50 in all" in payer.get(f"/admin/wallets/payoutbatch/do/{commands.export_payouts.code}/").text
    commands.export_payouts(by(people[1]))
    assert sees() == [False, True]
    commands.record_paid(by(people[1]), row, reference="B1")
    assert sees() == [False, False]

    other = commands.request_withdrawal(by(buyer), amount=Decimal(1), **ALIPAY | {"account_no": "13900000000"})
    same = commands.request_withdrawal(by(buyer), amount=Decimal(1), **ALIPAY)
    dialogs = [reviewer.get(f"{record_url(each)}do/{commands.approve_withdrawal.code}/").text for each in (other, same)]
    assert [("First payout to" in page, "Paid to this account before" in page) for page in dialogs] == [
        (True, False),
        (False, True),
    ]


def test_a_form_sent_again_with_other_values_says_so_in_plain_words():
    earning_merchant()
    wallet = MerchantWallet.objects.get()
    client = signed_in(colleague(wallet.merchant))
    url = f"/merchant/wallets/merchantwallet/{wallet.pk}/do/{commands.request_merchant_withdrawal.code}/"
    form = {"request_key": uuid.uuid4().hex, **ALIPAY}
    assert f"¥{wallet.balance - 1} remains" in client.post(f"{url}?figures", {"amount": 1}).json()["figures"]
    client.post(url, {**form, "amount": 1})
    again = client.post(url, {**form, "amount": 2}).text
    assert "This form was already sent" in again
    assert "idempotency" not in again
    assert Withdrawal.objects.get().amount == 1
