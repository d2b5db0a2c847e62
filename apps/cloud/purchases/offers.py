"""The batch that a buyer asks about, if it can sell to them. A crowd all ask alike, so a yes is kept for a moment.

A refusal always comes from a fresh read. The order checks the sale again under the batch's lock, and its payment checks
the seller and the product again.
"""

from collections.abc import Callable
from datetime import datetime
from time import monotonic

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.catalog.models.products import goods_name
from apps.cloud.activities.models import Batch
from apps.cloud.activities.queries import visible_activities
from apps.core import errors
from apps.core.display import moment
from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.orders.paying import no_longer_sold

KEPT_SECONDS, MOST_KEPT = 1, 200
Read = Callable[[int, int, datetime], Batch]
_kept: dict[tuple[Read, int], tuple[float, Batch]] = {}
forget_offers = _kept.clear


def batch_to_confirm(activity_sku_id: int, quantity: int, now: datetime) -> Batch:
    """With its lot. Its sale may have yet to open."""
    return _shared(_read_to_confirm, activity_sku_id, quantity, now)


def batch_to_order(batch_id: int, quantity: int, now: datetime) -> Batch:
    return _shared(_read_to_order, batch_id, quantity, now)


def _shared(read: Read, key: int, quantity: int, now: datetime) -> Batch:
    until, batch = _kept.get((read, key), (0, None))
    if batch and monotonic() < until and now < batch.sale_end_at and quantity <= batch.activity_available_qty:
        return batch
    until, batch = monotonic() + KEPT_SECONDS, read(key, quantity, now)
    if len(_kept) >= MOST_KEPT:
        forget_offers()
    if settings.SHARE_REPLIES:
        _kept[read, key] = until, batch
    return batch


def _read_to_confirm(activity_sku_id: int, quantity: int, now: datetime) -> Batch:
    if not (found := _visible(activity_sku_id, now)):
        raise errors.not_found()
    batch = _read_to_order(found[0].pk, quantity, max(now, found[0].sale_start_at))
    direct.follow(batch, "lot")
    return batch


def _read_to_order(batch_id: int, quantity: int, now: datetime) -> Batch:
    """No lock, and one read once it is sold out, so that the crowd after the last unit does not queue."""
    sold = _still_sold(batch_id)
    (batch,) = sold or direct.select(Batch, id=batch_id)
    require_open(batch, now)
    if not sold:
        raise no_longer_sold(goods_name(batch.source_snapshot))
    require_units(batch.activity_available_qty, quantity)
    return batch


@direct.prepared("sale_start_at")
def _visible(activity_sku_id: int, now: datetime) -> QuerySet[Batch]:
    return Batch.objects.filter(activity_sku=activity_sku_id, activity__in=visible_activities(now))


@direct.prepared()
def _still_sold(batch_id: int) -> QuerySet[Batch]:
    """The batch, unless its product or seller is disabled. A disabled SKU may only have been rebuilt."""
    return Batch.objects.filter(pk=batch_id, source_product__is_active=True, source_product__merchant__is_active=True)


def require_open(batch: Batch, now: datetime) -> None:
    if batch.status != Batch.Status.ON_SALE or now >= batch.sale_end_at:
        raise BusinessError("SALE_ENDED", _("This sale has ended."))
    if now < batch.sale_start_at:
        raise BusinessError(
            "SALE_NOT_STARTED", _("This sale starts at %(time)s.") % {"time": moment(batch.sale_start_at)}
        )


def require_units(left: int, quantity: int) -> None:
    if not left:
        raise BusinessError("SOLD_OUT", _("Sold out."))
    if quantity > left:
        raise BusinessError("INSUFFICIENT_STOCK", _("Only %(left)s are left.") % {"left": left})
