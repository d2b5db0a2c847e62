"""The parcels of some deliveries, as WeChat is told of them."""

from django.db.models import QuerySet

from apps.core.types.phone_numbers import masked
from apps.fulfillment.models import Fulfillment, Package
from apps.orders.carriers import Carrier
from apps.payments.handovers import Handover, Parcel, Way

# Where WeChat's id differs from our code.
WECHAT_IDS = {
    Carrier.POST.value: "YZPY",
    Carrier.YUNDA.value: "YD",
    Carrier.JT.value: "JTSD",
    Carrier.DEPPON.value: "DBL",
}


def handover_of(deliveries: QuerySet[Fulfillment]) -> Handover | None:
    if deliveries.filter(status__in=(*Fulfillment.WITH_BUYER, *Fulfillment.TO_SHIP)).exists():
        return None
    sent = Package.objects.filter(fulfillment__in=deliveries).exclude(shipped_at=None).select_related("fulfillment")
    parcels = [
        Parcel(
            package.carrier_name or WECHAT_IDS.get(package.carrier_code, package.carrier_code),
            package.tracking_no or "",
            package.fulfillment.goods_name,
            masked(package.fulfillment.receiver_phone),
        )
        for package in sent.order_by("-pk")
    ]
    # Without any, the goods were refunded or called off, and what was kept must still be released.
    return Handover(Way.COURIER if parcels else Way.NO_PARCEL, parcels)
