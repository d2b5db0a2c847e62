from collections.abc import Collection, Iterator

from apps.cloud.purchases.models.freight import CloudFreightOrder, FreightRefund
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.models import LedgerRow
from apps.orders.bill_subjects import about_orders
from apps.wallets.subjects import BillSubjects, Subject


def of_payouts(user_id: int, numbers: Collection[str]) -> Iterator[tuple[str, Subject]]:
    own = LedgerRow.objects.filter(user=user_id, ledger_no__in=numbers)
    rows = list(own.values_list("ledger_no", "ledger_type", "holding__cloud_order_item__order", "pickup_id"))
    pickups = Pickup.objects.filter(pk__in=[pickup for *_rest, pickup in rows if pickup])
    collected = dict(pickups.values_list("pk", "cloud_order_item__order"))
    credits = {number for number, kind, *_rest in rows if kind == LedgerRow.Type.RECALL_CREDIT}
    pairs = [(number, order or collected[pickup]) for number, _kind, order, pickup in rows if order or pickup]
    for number, subject in about_orders(pairs):
        yield number, subject._replace(kind=str(LedgerRow.Type.RECALL_CREDIT.label) if number in credits else "")


class CloudBills(BillSubjects):
    def find(self, user_id: int, numbers: Collection[str]) -> Iterator[tuple[str, Subject]]:
        yield from of_payouts(user_id, numbers)
        freight = CloudFreightOrder.objects.filter(user=user_id, freight_order_no__in=numbers)
        returned = FreightRefund.objects.filter(user=user_id, freight_refund_no__in=numbers)
        yield from about_orders(
            [
                *freight.values_list("freight_order_no", "cloud_order_item__order"),
                *returned.values_list("freight_refund_no", "freight_order__cloud_order_item__order"),
            ]
        )
