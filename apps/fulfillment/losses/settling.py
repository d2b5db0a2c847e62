"""Books lost goods as made good, and gives their freight back. The order is locked; nothing else is locked here."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from apps.core.background.marks import mark
from apps.core.commands import Context
from apps.core.display import money
from apps.core.history.models import StateTransition
from apps.core.scopes.domains import Domain
from apps.core.types.money import ZERO, round_money
from apps.core.types.quantities import NOTHING
from apps.fulfillment.losses.queries import Lost, freight_due, losses_of, unsettled
from apps.fulfillment.models import Fulfillment, Package
from apps.fulfillment.models.freight import FREIGHT_TO_REFUND
from apps.fulfillment.models.losses import ParcelLoss
from apps.fulfillment.sources import ItemQuantity, source_of
from apps.orders.models import AfterSale, AfterSaleLine
from apps.orders.refunded_lots import share_resalable


class Settlement(NamedTuple):
    fulfillment: Fulfillment
    lost: Sequence[Lost]
    freight: Decimal

    @property
    def cost(self) -> Decimal:
        return sum((_cost(self.fulfillment, each) for each in self.lost), ZERO)


def _cost(fulfillment: Fulfillment, lost: Lost) -> Decimal:
    source = source_of(fulfillment)
    if fulfillment.merchant_id or source.takes_goods_back:
        return ZERO
    return round_money(source.unit_cost(lost.item) * lost.quantity)


def settle(ctx: Context, settlement: Settlement, request: AfterSale | None = None) -> None:
    """Freight that was paid with the order is added to `request`, which is about to be granted."""
    fulfillment, lost, freight = settlement
    source = source_of(fulfillment)
    if not lost:
        last = losses_of(fulfillment).latest("pk")
        lost = [Lost(last.package_id, last.item, NOTHING, NOTHING)]
    for each in lost:
        ParcelLoss.objects.create(
            package_id=each.package_id,
            item=each.item,
            quantity=each.quantity,
            after_sale=request,
            merchant_id=fulfillment.merchant_id,
            cost_amount=_cost(fulfillment, each),
            freight_amount=freight if each is lost[0] else ZERO,
        )
    if freight and source.freight(fulfillment).in_order:
        assert request
        more = max(ZERO, freight - request.freight_amount)
        request.freight_amount, request.amount = request.freight_amount + more, request.amount + more
    if freight and fulfillment.current_freight_order_id:
        mark(FREIGHT_TO_REFUND, [fulfillment.pk], ctx.now)
    source.loss_settled(ctx, fulfillment, freight)


def owed_again(ctx: Context, package: Package, quantities: Sequence[ItemQuantity]) -> None:
    """For a source that takes goods back. The goods' next delivery is free, and may never be wanted."""
    fulfillment = package.fulfillment
    if lost := [Lost(package.pk, item, quantity, NOTHING) for item, quantity in quantities]:
        settle(ctx, Settlement(fulfillment, lost, freight_due(fulfillment, lost, {})))


def settled_by(request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> Iterator[Settlement]:
    """What granting an ordinary request settles: the lost among its units that do not go back in stock."""
    if request.kind != AfterSale.Kind.MONEY_ONLY:
        return
    troubled = list(Fulfillment.objects.filter(order=request.order_id, returned_qty__gt=0).order_by("pk"))
    parts = {
        (each.line_id, row.lot_id): row for each in refund_lines if troubled for row in share_resalable(request, each)
    }
    asked = {key: Decimal(row.quantity) for key, row in parts.items()}
    gone = {key: Decimal(row.quantity - row.resalable_qty) for key, row in parts.items()}
    for fulfillment in troubled:
        source = source_of(fulfillment)
        if source.takes_goods_back:
            continue
        part_of = {item.pk: (source.order_line(item).pk, item.lot_id) for item in fulfillment.items.all()}
        lost = []
        for each in unsettled(fulfillment):
            part = part_of[each.item.pk]
            if units := min(each.unrefunded, gone.get(part, NOTHING)):
                gone[part] -= units
                lost.append(each._replace(quantity=units, unrefunded=units))
        freight = freight_due(fulfillment, lost, {pk: asked.get(part, NOTHING) for pk, part in part_of.items()})
        if lost or freight:
            yield Settlement(fulfillment, lost, freight)


def settle_with(ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
    if request.parcel_losses.exists():
        return  # The parcel's own button opened it.
    for settlement in list(settled_by(request, refund_lines)):
        if request.requested_by_id == request.user_id and not settlement.fulfillment.merchant_id:
            _question_own_report(ctx, request, settlement)
        settle(ctx, settlement, request)


def _question_own_report(ctx: Context, request: AfterSale, settlement: Settlement) -> None:
    """A buyer's request is no second person: the reviewer may be that buyer."""
    recorded = StateTransition.objects.filter(
        aggregate_type=Package._meta.label_lower,
        event_code=Package.take_back.name,
        aggregate_id__in=[each.package_id for each in settlement.lost],
        **ctx.operator,
    )
    if ctx.actor and recorded.exists():
        concern = _("%(buyer)s would get %(amount)s back for lost goods. The same person recorded that they were lost.")
        amount = money(request.goods_amount + settlement.freight)
        ctx.ask_second_person(Domain.FINANCE, concern, buyer=request.user, amount=amount)
