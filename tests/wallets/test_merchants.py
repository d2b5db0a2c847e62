from decimal import Decimal

import pytest

from apps.wallets.merchants import lock_money, reduce_locked, release_money
from apps.wallets.models import MerchantBill
from tests.helpers import everything, fresh, refused
from tests.wallets.money import book, earning_merchant

pytestmark = pytest.mark.django_db


def test_locked_money_is_reduced_by_refunds_and_released_less_commission():
    wallet = earning_merchant()
    book(reduce_locked(wallet.merchant_id, Decimal("49.99"), "OR1", "refund"))
    bills = book(release_money(wallet.merchant_id, Decimal("150.01"), Decimal("7.50"), "OR1", "release"))
    assert (fresh(wallet).balance, fresh(wallet).locked) == (Decimal("237.51"), 0)
    assert MerchantBill.objects.get(pk=bills["release"]).commission == Decimal("7.50")


def test_one_refused_movement_stops_them_all():
    first, second = earning_merchant(), earning_merchant()
    before = everything()
    with refused("INSUFFICIENT_BALANCE"):
        book(
            lock_money(first.merchant_id, Decimal(1), "OR2", "a"),
            reduce_locked(second.merchant_id, Decimal("200.01"), "OR1", "b"),
        )
    with refused("BALANCE_OVERFLOW"):
        book(lock_money(first.merchant_id, Decimal("999999999999.99"), "OR2", "a"))
    with refused("INVALID_AMOUNT"):
        book(release_money(first.merchant_id, Decimal(1), Decimal(2), "OR1", "a"))
    assert (book(lock_money(first.merchant_id, Decimal(0), "OR2", "a")), everything()) == ({}, before)
