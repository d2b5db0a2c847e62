from django.db.models import Exists, F, OuterRef, Q

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase, UserQuota
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.cloud.supply.models import InventoryFlow
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.orders.models import AfterSale, AfterSaleLine, BusinessType, RefundStatus

Cause = InventoryFlow.Type


@invariant
def granted_flash_refunds_have_their_impact() -> Problems:
    refund_lines = AfterSaleLine.objects.filter(line__order__business_type=BusinessType.CLOUD_PRIMARY)
    recorded = ("refund_qty", "refund_principal_amount", "written_off_qty")
    for page in scan(refund_lines, "after_sale_id after_sale__status quantity goods_amount resalable_qty"):
        sums = page.sums(RefundImpact.objects.all(), recorded, "refund_order", by="after_sale_id")
        for line in page:
            due = [line.quantity, line.goods_amount, line.quantity - line.resalable_qty]
            if [by_request[line.after_sale_id] for by_request in sums] != (
                due if line.after_sale__status in AfterSale.GRANTED and line.quantity else [0, 0, 0]
            ):
                yield AfterSale.objects.get(pk=line.after_sale_id), "its impact record does not match it"


@invariant
def refund_impacts_moved_their_units() -> Problems:
    causes = (Cause.PRIMARY_REFUND, Cause.PRIMARY_WRITE_OFF)
    flows = InventoryFlow.objects.filter(business_type__in=causes, batch_id__isnull=False)
    for page in scan(RefundImpact.objects.all(), "activity_return_qty source_return_qty written_off_qty"):
        moved = page.totals(flows, "change_qty", "business_id", "pool_to")
        for impact in page:
            yield from compare(
                impact,
                activity_return_qty=moved[impact.pk, Pool.ACTIVITY_AVAILABLE],
                source_return_qty=moved[impact.pk, Pool.RELEASED_TO_SOURCE],
                written_off_qty=moved[impact.pk, Pool.WRITTEN_OFF],
            )


@invariant
def refunded_counts_equal_their_impacts() -> Problems:
    impacts = RefundImpact.objects.all()
    refunded = Q(primary_refund_qty__gt=0) | Exists(impacts.filter(cloud_order_item=OuterRef("pk")))
    for page in scan(Purchase.objects.filter(refunded), "primary_refund_qty"):
        by_purchase = page.totals(impacts, "refund_qty", "cloud_order_item")
        for purchase in page:
            yield from compare(purchase, primary_refund_qty=by_purchase[purchase.pk])
    for page in scan(Batch.objects.all(), "primary_refunded_qty"):
        by_batch = page.totals(impacts, "refund_qty", "batch")
        for batch in page:
            yield from compare(batch, primary_refunded_qty=by_batch[batch.pk])
    for page in scan(UserQuota.objects.all(), "activity_sku_id refunded_qty", order="user_id"):
        by_quota = page.totals(impacts, "refund_qty", "cloud_order_item__user", "batch__activity_sku")
        for quota in page:
            yield from compare(quota, refunded_qty=by_quota[quota.user_id, quota.activity_sku_id])


@invariant
def purchases_show_their_refunds() -> Problems:
    for purchase in walk(Purchase.objects.exclude(primary_refund_status=F("order__refund_status"))):
        yield purchase, "its refund status differs from its order's"
    for purchase in walk(
        Purchase.objects.filter(Q(status=Purchase.Status.REFUNDED) ^ Q(primary_refund_qty=F("purchase_qty")))
    ):
        yield purchase, "its status and its refunds disagree"
    started = Purchase.objects.filter(disposition=Purchase.Disposition.CONSIGN, batch__consign_start_at__isnull=False)
    for purchase in walk(started.filter(primary_refund_status=RefundStatus.OPEN)):
        yield purchase, "has an open refund request, but its consignment has started"
