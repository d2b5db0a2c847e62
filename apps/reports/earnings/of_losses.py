"""What the platform gives away or gives up: goodwill, debts and its own goods."""

from collections.abc import Iterator

from apps.accounts.models import Merchant
from apps.catalog.models import StockFlow
from apps.catalog.stock import LOSSES
from apps.cloud.supply.models import InventoryFlow, Supply
from apps.reports.earnings.entries import Entry, Owner, cloud_owner, goods_key, label, of_batch
from apps.reports.earnings.items import Item, Line
from apps.reports.periods import Period
from apps.support.models import GoodwillCredit
from apps.wallets.models import FinancialPosting, Recovery

Cause = InventoryFlow.Type
SUPPLY_LOSSES = (Cause.SUPPLY_WRITE_OFF, Cause.SUPPLY_DISCARD, Cause.RETURN_WRITE_OFF, Cause.PRIMARY_WRITE_OFF)


def goodwill(period: Period) -> Iterator[Entry]:
    given = period.within(GoodwillCredit.objects.filter(status=GoodwillCredit.Status.SUCCEEDED), "reviewed_at")
    rows = given.values_list("pk", "reviewed_at", "amount")
    nobody = Owner(Line.OTHER, Merchant.platform().pk if rows else 0)
    for pk, at, amount in rows:
        yield Entry(at, Item.GOODWILL, nobody, -amount, label(GoodwillCredit), pk)


def debts_written_off(period: Period) -> Iterator[Entry]:
    given_up = Recovery.objects.filter(status=Recovery.Status.WRITTEN_OFF, merchant__is_platform=None)
    columns = ("pk", "ended_at", "amount", "merchant", "posting__source_type", *of_batch("posting__ledger_row__batch"))
    for pk, at, amount, merchant, source, *batch in period.within(given_up, "ended_at").values_list(*columns):
        if merchant:
            line = Line.SHOP if source == FinancialPosting.Source.ORDER_REFUND else Line.CLOUD
            yield Entry(at, Item.MERCHANTS_DEBTS, Owner(line, merchant), -amount, label(Recovery), pk)
        else:
            yield Entry(at, Item.BUYERS_DEBTS, cloud_owner(*batch), -amount, label(Recovery), pk)


def goods_lost(period: Period) -> Iterator[Entry]:
    flows = period.within(StockFlow.objects.filter(flow_type__in=LOSSES, cost_amount__gt=0), "created_at")
    for pk, at, cost, merchant, product in flows.values_list(
        "pk", "created_at", "cost_amount", "sku__product__merchant", "sku__product"
    ):
        owner = Owner(Line.SHOP, merchant, None, goods_key(product))
        yield Entry(at, Item.LOST_GOODS, owner, -cost, label(StockFlow), pk)

    own = InventoryFlow.objects.filter(business_type__in=SUPPLY_LOSSES).exclude(
        supply__source_type=Supply.SourceType.MERCHANT
    )
    for pk, at, units, price, merchant, product in period.within(own, "occurred_at").values_list(
        "supply", "occurred_at", "change_qty", "supply__supply_price", "supply__merchant", "supply__product"
    ):
        yield Entry(at, Item.LOST_GOODS, cloud_owner(merchant, None, product), -units * price, label(Supply), pk)
