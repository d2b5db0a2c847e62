from django.db.models import QuerySet

from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.orders.goods import WITHOUT_GOODS, GoodsKeeper, GoodsStatus, Stage, goods_status
from apps.orders.models import BusinessType, Order

Disposition = Purchase.Disposition


def _status_here(purchase: Purchase) -> GoodsStatus | None:
    if purchase.status == Purchase.Status.AWAITING_CHOICE:
        return GoodsStatus.TO_CHOOSE
    if purchase.disposition == Disposition.CONSIGN:
        return GoodsStatus.CONSIGNED
    if purchase.disposition != Disposition.PICKUP or purchase.pickup.shipping_fulfillment_id:
        return None
    if purchase.status != Purchase.Status.COMPLETED:
        return GoodsStatus.TO_PICK_UP
    return GoodsStatus.PICKED_UP if purchase.pickup.verified_qty else None


def goods_status_of(purchase: Purchase) -> GoodsStatus | None:
    """That of its order. Other keepers are asked only if they can have the goods."""
    if purchase.disposition in (Disposition.NONE, Disposition.CONSIGN):
        return None if purchase.order.status in WITHOUT_GOODS else _status_here(purchase)
    return goods_status(purchase.order)


class GoodsInTheCloud(GoodsKeeper):
    """A flash order's goods, unless they went into a fulfillment."""

    reads = ("purchases__pickup",)

    def status(self, order: Order) -> GoodsStatus | None:
        if order.business_type != BusinessType.CLOUD_PRIMARY:
            return None
        (purchase,) = order.purchases.all()
        return _status_here(purchase)

    def orders_at(self, stage: str, user_id: int) -> QuerySet:
        own = Purchase.objects.filter(user=user_id).values("order")
        if stage == Stage.TO_PAY:
            return own.filter(freight_status=Purchase.Freight.UNPAID)
        collectable = Pickup.objects.filter(user=user_id, status__in=Pickup.OPEN, shipping_fulfillment_id=None)
        return own.filter(pickup__in=collectable) if stage == Stage.TO_RECEIVE else own.none()
