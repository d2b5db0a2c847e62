from decimal import Decimal

import pytest

from apps.accounts.models import User
from apps.core.records import bulk
from apps.wallets.models import Wallet

pytestmark = pytest.mark.django_db
COUNT = 3 * bulk.LONGEST_CASE


def users(names):
    rows = [{"username": f"u{number}", "name": name, "password": "!"} for number, name in enumerate(names)]
    return bulk.insert_for_ids(User, rows, "username")


def test_inserted_text_is_kept_as_it_is_however_the_statements_are_cut(monkeypatch):
    monkeypatch.setattr(bulk, "LONGEST_STATEMENT", 400)
    names = ["it's", 'a "b"', "back\\", "100%s", "),(", "橙🍊", ""]
    ids = users(names)
    assert list(User.objects.filter(username__in=bulk.among(ids)).order_by("pk").values_list("pk", "name")) == list(
        zip((ids[f"u{number}"] for number in range(len(names))), names, strict=True)
    )
    assert not User.objects.filter(pk__in=bulk.among([])).exists()


@pytest.mark.parametrize(
    "version", [lambda pk: 5, lambda pk: pk % 3, lambda pk: pk + 9, lambda pk: pk - 1, lambda pk: pk * 7 % 101]
)
def test_an_update_gives_each_row_its_own_values(version):
    ids = bulk.insert_for_ids(Wallet, [{"user_id": pk} for pk in users([""] * COUNT).values()], "user_id")
    *changed, untouched = sorted(ids.values(), reverse=True)
    wanted = {pk: {"version": version(pk), "balance": Decimal(pk * 13 % 97) / 4} for pk in changed}
    bulk.update(Wallet, wanted)
    stored = {row.pop("pk"): row for row in Wallet.objects.values("pk", "version", "balance")}
    assert stored == {**wanted, untouched: {"version": 1, "balance": 0}}
