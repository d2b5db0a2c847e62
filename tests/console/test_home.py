from decimal import Decimal

import pytest
from django.utils import timezone

from apps.cloud.settlement.models import LedgerRow
from apps.wallets.commands.top_ups import request_top_up
from tests.cloud import cycle
from tests.factories import BuyerFactory, FarmFactory, WarehouseFactory, staff, superuser
from tests.helpers import by, corrupt, signed_in
from tests.orders import shop

pytestmark = pytest.mark.django_db


def home(user):
    return signed_in(user).get("/admin/").context


def panels(user):
    return {panel.title: {str(bar.label): bar.text for bar in panel.bars} for panel in home(user)["panels"]}


def test_first_steps_are_ticked_off_and_end_with_the_first_order(settings):
    def done():
        return [text for text, _url, is_done in home(superuser())["first_steps"] if is_done]

    assert done() == []
    WarehouseFactory()
    settings.PUBLIC_URL = "https://shop.example"
    assert done() == [
        "Set the site's public address (PUBLIC_URL)",
        "Add the farm or site where your warehouse stands",
        "Add a warehouse",
    ]
    settings.ALIPAY, settings.ALIPAY_URL = {"APP_ID": "1", "PRIVATE_KEY": ""}, "https://pay.example"
    assert "Connect WeChat Pay or Alipay" not in done()
    settings.ALIPAY = {"APP_ID": "1", "PRIVATE_KEY": "key"}
    assert "Connect WeChat Pay or Alipay" in done()
    settings.ALIPAY = {}
    assert home(staff("finance"))["first_steps"] == []
    shop.placed({shop.goods(): 1})
    assert home(superuser())["first_steps"] == []


def test_queues_with_work_are_grouped_and_the_empty_ones_set_aside():
    request_top_up(by(superuser()), user=BuyerFactory(), amount=Decimal(5), reference="R")
    page = home(staff("reviewer"))
    assert [(name, [queue["label"] for queue in queues]) for name, _heading, queues in page["urgencies"]] == [
        ("second_person", ["Top-ups to review"])
    ]
    assert "Withdrawals to review" in [queue["label"] for queue in page["idle"]]
    assert home(staff("operator"))["urgencies"] == []


def test_someone_without_a_scope_is_told_so():
    told = [
        ("has no scope" in signed_in(staff("operator", domains=held)).get("/admin/").text) for held in ([], ["shop"])
    ]
    assert told == [True, False]


def test_the_charts_add_up_within_permission_and_scope(time):
    batch = cycle.consigning_batch(time, [4, 6])
    cycle.resell(time, batch, 3, Decimal("15.00"))
    finance, matures = staff("finance"), timezone.localtime(batch.maturity_at)
    corrupt(LedgerRow.objects.filter(ledger_type="principal").earliest("pk"), ledger_status="pending_review")

    shown = panels(finance)
    assert home(finance)["sales"]["total"] == Decimal("145.00")
    assert shown["Resale of consigned batches"] == {f"{matures:%m-%d} {batch.goods}": "3 / 10"}
    assert shown["Buyback cash by maturity date"] == {f"{matures:%Y-%m-%d}": "¥56.00"}
    owed = shown["Owed to holders and merchants"]
    assert (owed["Holders: payouts not yet posted"], owed["Merchants: supplies not yet settled"]) == (
        "¥12.00",
        "¥60.00",
    )

    assert list(panels(staff("operator"))) == ["Resale of consigned batches"]
    elsewhere = staff("finance", domains=["finance"], root=FarmFactory())
    assert (panels(elsewhere), home(elsewhere)["sales"]["total"]) == ({}, 0)

    time.advance(days=38)
    assert panels(finance)["Buyback cash by maturity date"] == {"Due now": "¥56.00"}
    assert home(finance)["sales"]["chart"] == ""
