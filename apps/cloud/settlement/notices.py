from itertools import groupby
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.notices import holders
from apps.cloud.settlement.models import LedgerRow
from apps.core.commands import Context
from apps.notifications.posting import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience


@notice(
    "ledger.posted",
    Audience.BUYER,
    _("Consignment money has arrived"),
    _("¥{amount} for {goods} ({kinds}) was added to your balance."),
)
def posted(ctx: Context, first: LedgerRow, payload: dict[str, Any]) -> Letters:
    """One message for a holder's rows of one batch that were posted together."""
    rows = LedgerRow.objects.filter(pk__in=payload["ledger_ids"]).only("user", "batch", "ledger_type", "amount")
    goods = {batch.pk: batch.goods for batch in Batch.objects.filter(pk__in=rows.values("batch"))}
    for (user_id, batch_id), group in groupby(rows.order_by("user", "batch", "pk"), lambda r: (r.user_id, r.batch_id)):
        own = list(group)
        kinds = "、".join(dict.fromkeys(row.get_ledger_type_display() for row in own))
        yield Letter(
            user_id, own[0], {"amount": sum(row.amount for row in own), "goods": goods[batch_id], "kinds": kinds}
        )


@notice(
    "batch.buyback_prepared",
    Audience.STAFF,
    _("Buybacks await review"),
    _("Batch {batch_no} of {goods} has {count} buybacks to review."),
)
def buybacks_prepared(ctx: Context, batch: Batch, payload: dict[str, Any]) -> Letters:
    values = {"goods": batch.goods, "batch_no": batch.batch_no, "count": batch.buybacks.count()}
    for user_id in platform_staff("settlement.review_buyback", batch.buybacks.earliest("pk")):
        yield Letter(user_id, batch, values)


@notice(
    "batch.closed",
    Audience.BUYER,
    _("Your consignment is settled"),
    _("Batch {batch_no} of {goods} has closed. Your holding shows what it has paid."),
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
    if batch.buyback_qty and not sku.product.is_listed:
        for user_id in platform_staff("catalog.change_product", sku.product):
            yield Letter(user_id, sku.product, {"product": sku.product, "quantity": sku.stock}, batch.batch_no)
