from django.db.models import QuerySet

from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.orders.goods import GoodsKeeper, GoodsStatus, Stage
from apps.orders.models import BusinessType, Order

Disposition = Purchase.Disposition


class GoodsInTheCloud(GoodsKeeper):
    """A flash order's goods, unless they went into a fulfillment."""

    reads = ("purchases__pickup",)

    def status(self, order: Order) -> GoodsStatus | None:
        if order.business_type != BusinessType.CLOUD_PRIMARY:
            return None
        (purchase,) = order.purchases.all()
        if purchase.status == Purchase.Status.AWAITING_CHOICE:
            return GoodsStatus.TO_CHOOSE
        if purchase.disposition == Disposition.CONSIGN:
            return GoodsStatus.CONSIGNED
        if purchase.disposition != Disposition.PICKUP or purchase.pickup.shipping_fulfillment_id:
            return None
        if purchase.status != Purchase.Status.COMPLETED:
            return GoodsStatus.TO_PICK_UP
        return GoodsStatus.PICKED_UP if purchase.pickup.verified_qty else None

    def orders_at(self, stage: str, user_id: int) -> QuerySet:
        own = Purchase.objects.filter(user=user_id).values("order")
        if stage == Stage.TO_PAY:
            return own.filter(freight_status=Purchase.Freight.UNPAID)
        collectable = Pickup.objects.filter(user=user_id, status__in=Pickup.OPEN, shipping_fulfillment_id=None)
        return own.filter(pickup__in=collectable) if stage == Stage.TO_RECEIVE else own.none()
