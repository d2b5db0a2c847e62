from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.cloud.purchases.expiry.commands import expired_purchases, refund_expired_purchase
from apps.cloud.purchases.models import Purchase
from apps.core.background.jobs import job
from apps.core.commands import Context


def refund_its_order(ctx: Context, purchase: Purchase) -> None:
    refund_expired_purchase(ctx, purchase.order)


@job("purchases.expired_goods", refund_its_order, label=refund_expired_purchase.label, every=timedelta(minutes=1))
def with_expired_goods(now: datetime) -> QuerySet:
    """Asked for their orders, the database may read every order."""
    return expired_purchases(now)
