from collections.abc import Collection, Iterator

from apps.fulfillment.models import OutputFreightOrder
from apps.orders.bill_subjects import about_orders
from apps.wallets.subjects import BillSubjects, Subject


class HarvestFreightBills(BillSubjects):
    def find(self, user_id: int, numbers: Collection[str]) -> Iterator[tuple[str, Subject]]:
        orders = OutputFreightOrder.objects.filter(user=user_id, freight_order_no__in=numbers)
        return about_orders(orders.values_list("freight_order_no", "fulfillment__order"))
