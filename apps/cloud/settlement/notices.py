from collections import defaultdict
from decimal import Decimal
from functools import cache
from typing import Any

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from apps.catalog import lots
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.notices import holders
from apps.cloud.purchases.recalls import public_message
from apps.cloud.settlement.ledger import HOLDERS_BUYBACKS
from apps.cloud.settlement.models import LedgerRow
from apps.core.commands import Context
from apps.core.records.bulk import among
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience


@notice(
    "ledger.posted",
    Audience.BUYER,
    _("Consignment money has arrived"),
    _("¥{amount} for {goods} ({kinds}) was added to your balance."),
    urgent=True,
    once=True,
)
def posted(ctx: Context, first: LedgerRow, payload: dict[str, Any]) -> Letters:
    """One message for a holder's rows of one batch that were posted together."""
    groups = defaultdict(list)
    rows = LedgerRow.objects.filter(pk__in=among(payload["ledger_ids"])).only("user", "batch", "ledger_type", "amount")
    for row in rows.order_by("pk"):
        groups[row.user_id, row.batch_id].append(row)
    batches = Batch.objects.only("source_snapshot").in_bulk({batch_id for _user_id, batch_id in groups})

    @cache
    def values(batch_id: int, amount: Decimal, kinds: tuple[str, ...]) -> dict[str, object]:
        labels = format_lazy("、".join(["{}"] * len(kinds)), *(LedgerRow.Type(kind).label for kind in kinds))
        return {"amount": amount, "goods": batches[batch_id].goods, "kinds": labels}

    for (user_id, batch_id), own in groups.items():
        kinds = tuple(dict.fromkeys([row.ledger_type for row in own]))
        yield Letter(user_id, own[0], values(batch_id, sum(row.amount for row in own), kinds))


@notice(
    "ledger.reversed",
    Audience.BUYER,
    _("A payout was taken back"),
    _("¥{amount} for {goods} was taken from your balance: {grounds}. Its ledger number is {ledger_no}."),
)
def reversed_row(ctx: Context, row: LedgerRow, payload: dict[str, Any]) -> Letters:
    values = {"amount": row.amount, "goods": row.batch.goods, "grounds": row.grounds, "ledger_no": row.ledger_no}
    yield Letter(row.user_id, row, values)


@notice(
    "batch.buyback_prepared",
    Audience.STAFF,
    _("Buybacks await review"),
    _("Batch {batch_no} of {goods} has {count} buybacks to review."),
)
def buybacks_prepared(ctx: Context, batch: Batch, payload: dict[str, Any]) -> Letters:
    values = {"goods": batch.goods, "batch_no": batch.batch_no, "count": HOLDERS_BUYBACKS.filter(batch=batch).count()}
    for user_id in platform_staff("settlement.review_buyback", HOLDERS_BUYBACKS.filter(batch=batch).earliest("pk")):
        yield Letter(user_id, batch, values)


@notice(
    "batch.recalled",
    Audience.BUYER,
    _("Your consigned goods were recalled"),
    _(
        "Batch {batch_no} of {goods} was recalled, so its consignment ends now. {message} After review you get back"
        " all that you paid for the unsold units: a buyback, and a credit for the rest. You need not do anything."
    ),
    urgent=True,
)
def recalled(ctx: Context, batch: Batch, payload: dict[str, Any]) -> Letters:
    values = {"goods": batch.goods, "batch_no": batch.batch_no, "message": public_message(batch)}
    for user_id, _quantity in holders(batch):
        yield Letter(user_id, batch, values)


@notice(
    "batch.closed",
    Audience.BUYER,
    _("Your consignment has ended"),
    _("Batch {batch_no} of {goods} has closed. Your holding shows what it has paid, and what is still to come."),
    once=True,
)
def closed(ctx: Context, batch: Batch, payload: dict[str, Any]) -> Letters:
    values = {"goods": batch.goods, "batch_no": batch.batch_no}
    for user_id, _quantity in holders(batch):
        yield Letter(user_id, batch, values)


@notice(
    "batch.stock_bought_back",
    Audience.STAFF,
    _("Bought-back goods are not on sale"),
    _("{product} has {quantity} in stock after a buyback. Check its price and freight, then put it on sale."),
    on="batch.closed",
)
def stock_bought_back(ctx: Context, batch: Batch, payload: dict[str, Any]) -> Letters:
    sku = batch.buyback_sku
    if batch.buyback_qty and not sku.product.is_listed and not lots.refusal(batch.lot, lots.SALE, ctx.now):
        for user_id in platform_staff("catalog.change_product", sku.product):
            yield Letter(user_id, sku.product, {"product": sku.product, "quantity": sku.stock}, batch.batch_no)
