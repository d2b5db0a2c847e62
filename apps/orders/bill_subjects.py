from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.orders.models import AfterSale, GroupOrder, OrderLine
from apps.wallets.subjects import BillSubjects, Subject

GOODS_NAMED = 2


def about_orders(pairs: Iterable[tuple[str, int]] | QuerySet) -> Iterator[tuple[str, Subject]]:
    """From each number with the id of an order that it is about. A number may come with several."""
    orders, lines = defaultdict(list), defaultdict(list)
    for number, order_id in pairs:
        orders[number].append(order_id)
    wanted = OrderLine.objects.filter(order__in=[pk for ids in orders.values() for pk in ids]).order_by("pk")
    for order_id, *line in wanted.values_list("order", "order__order_no", "sku_snapshot"):
        lines[order_id].append(line)
    for number, ids in orders.items():
        own = [line for pk in sorted(ids) for line in lines[pk]]
        names = [snapshot["product_name"] for _no, snapshot in own]
        yield number, Subject(_some_of(names), sorted(ids), list(dict.fromkeys(order_no for order_no, _goods in own)))


def _some_of(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    first = "、".join(names[:GOODS_NAMED])
    return (
        _("%(goods)s and more, %(count)s in all") % {"goods": first, "count": len(names)}
        if names[GOODS_NAMED:]
        else first
    )


class OrderBills(BillSubjects):
    def find(self, user_id: int, numbers: Collection[str]) -> Iterator[tuple[str, Subject]]:
        paid = GroupOrder.objects.filter(user=user_id, group_order_no__in=numbers)
        yield from about_orders(paid.values_list("group_order_no", "orders"))
        refunds = AfterSale.objects.filter(user=user_id, after_sale_no__in=numbers)
        refunded = defaultdict(list)
        for number, snapshot in refunds.exclude(lines=None).values_list("after_sale_no", "lines__line__sku_snapshot"):
            refunded[number].append(snapshot["product_name"])
        for number, subject in about_orders(refunds.values_list("after_sale_no", "order")):
            yield number, subject._replace(goods=_some_of(refunded[number]) or subject.goods)
