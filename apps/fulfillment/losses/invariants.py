from apps.core.invariants import Problems, compare, invariant, scan
from apps.core.types.money import ZERO, round_money
from apps.fulfillment.models import Fulfillment, PackageItem
from apps.fulfillment.models.losses import ParcelLoss
from apps.fulfillment.sources import source_of
from apps.orders.models import AfterSale


@invariant
def losses_are_of_lost_goods_and_fall_on_their_shipper() -> Problems:
    losses, damaged = ParcelLoss.objects.all(), PackageItem.objects.filter(package__goods_intact=False)
    for page in scan(losses.select_related("item__fulfillment", "after_sale")):
        lost = page.totals(damaged, "quantity", "package", "fulfillment_item", by="package_id")
        in_parcel = page.totals(losses, "quantity", "package", "item", by="package_id")
        of_item = page.totals(losses, "quantity", "item", by="item_id")
        for loss in page:
            item, key = loss.item, (loss.package_id, loss.item_id)
            source = source_of(item.fulfillment)
            if in_parcel[key] > lost[key]:
                yield loss, f"{in_parcel[key]} were made good, but the parcel lost {lost[key]}"
            if of_item[item.pk] > (item.cancelled_qty if source.takes_goods_back else item.refunded_qty):
                yield loss, "its goods were neither refunded nor owed again"
            if loss.after_sale and loss.after_sale.status not in AfterSale.GRANTED:
                yield loss, "its after-sale request was not granted"
            free = item.fulfillment.merchant_id or source.takes_goods_back
            cost = ZERO if free else round_money(source.unit_cost(item) * loss.quantity)
            yield from compare(loss, merchant_id=item.fulfillment.merchant_id, cost_amount=cost)


@invariant
def lost_parcels_get_no_more_freight_back_than_was_paid() -> Problems:
    for page in scan(Fulfillment.objects.filter(pk__in=ParcelLoss.objects.values("package__fulfillment"))):
        booked = page.totals(ParcelLoss.objects.all(), "freight_amount", "package__fulfillment")
        for row in page:
            paid, left, _in_order = source_of(row).freight(row)
            if left < 0 or booked[row.pk] > paid - left:
                yield row, f"its losses count {booked[row.pk]} of freight; {paid - left} of {paid} goes back"
