"""From a paid purchase to a running consignment."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.inventory import Cause, Move, lock_for_sale, move_batch_stock, units_in
from apps.cloud.activities.maturity import note_recall, set_maturity
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.choices import record_choice, require_choice
from apps.cloud.purchases.completion import start_observation
from apps.cloud.purchases.holdings import Holders, move_holdings
from apps.cloud.purchases.models import Holding, Purchase
from apps.cloud.purchases.pickup.progress import open_pickup
from apps.cloud.purchases.refunds.start import reject_unreviewed, require_uncontested
from apps.cloud.supply.pools import Pool
from apps.core import errors
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.commands.forms import CommandForm, id_field, units_field
from apps.core.errors import BusinessError
from apps.core.records import bulk
from apps.orders.commands import complete_orders
from apps.orders.models import Order
from apps.places.models import PlaceStatus

CONSIGN, PICKUP = Purchase.Disposition.CONSIGN, Purchase.Disposition.PICKUP


class ChoiceForm(CommandForm):
    disposition = forms.ChoiceField(
        label=_("Disposition"),
        choices=[(kind.value, kind.label) for kind in (CONSIGN, PICKUP)],
        help_text=_("Shipping is chosen by paying its freight."),
    )
    pickup_point_id = id_field(_("Pickup point"), required=False)
    choice_version = forms.IntegerField(label=_("Choice version"), required=False)
    expected_qty = units_field(
        _("Quantity"),
        required=False,
        help_text=_("The units that the buyer saw. Refused if a refund has changed them."),
    )


@command(
    "CW_CHOICE_CONFIRM",
    label=_("Choose a disposition"),
    perm=BUYER,
    form=ChoiceForm,
    states=Purchase.consign.sources,
    keyed_last=True,
)
def choose_disposition(
    ctx: Context,
    purchase: Purchase,
    *,
    disposition: str,
    pickup_point_id: int | None = None,
    choice_version: int | None = None,
    expected_qty: int | None = None,
) -> None:
    require_choice(ctx, purchase, disposition, choice_version)
    if expected_qty not in (None, purchase.net_qty):
        message = _("After a refund this order has %(count)s left. Check the new figures, and choose again.")
        raise BusinessError("QUANTITY_CHANGED", message % {"count": purchase.net_qty})
    if disposition == CONSIGN:
        _consign(ctx, purchase.batch_id, [purchase], Purchase.Choice.USER)
    elif disposition == PICKUP:
        points = purchase.activity_product.pickup_points.filter(status=PlaceStatus.ENABLED)
        point = points.filter(pk=pickup_point_id or 0).first()
        if point is None:
            raise errors.invalid(_("Choose one of this sale's open pickup points."))
        record_choice(ctx, purchase, PICKUP)
        open_pickup(ctx, purchase, point)
    else:
        raise errors.invalid(_("Shipping is chosen by paying its freight."))


@command("SYS_CW_CHOICE_DEFAULT", label=_("Consign at the deadline"), perm=SYSTEM)
def consign_by_default(ctx: Context, *, ids: Sequence[int]) -> None:
    by_batch = defaultdict(list)
    overdue = Purchase.objects.filter(pk__in=ids, status__in=Purchase.consign.sources, choice_deadline_at__lte=ctx.now)
    for purchase in ctx.lock(overdue):
        by_batch[purchase.batch_id].append(purchase)
    for batch_id, purchases in sorted(by_batch.items()):
        _consign(ctx, batch_id, purchases, Purchase.Choice.SYSTEM)


def _consign(ctx: Context, batch_id: int, purchases: Sequence[Purchase], chosen_by: str) -> None:
    holdings = []
    for purchase in purchases:
        record_choice(ctx, purchase, CONSIGN, chosen_by)
        terms = purchase.terms
        holdings.append(
            {
                "user_id": purchase.user_id,
                "batch_id": batch_id,
                "cloud_order_item_id": purchase.pk,
                "initial_qty": purchase.net_qty,
                "active_qty": purchase.net_qty,
                "unit_principal": purchase.purchase_unit_price,
                "total_principal": purchase.purchase_unit_price * purchase.net_qty,
                "settlement_mode": terms.settlement_mode,
                "user_profit_rate": terms.user_profit_rate,
                "buyback_rate": terms.buyback_rate,
            }
        )
    Purchase.consign.take_all(ctx, purchases)
    bulk.insert(Holding, holdings)
    ctx.do_last(lambda: _count_as_consigned(ctx, batch_id, purchases))


def _count_as_consigned(ctx: Context, batch_id: int, purchases: Sequence[Purchase]) -> None:
    """Until this commits the units await a choice, so the batch cannot start without their holdings."""
    batch = lock_for_sale(ctx, batch_id)
    batch.consign_qty += sum(purchase.net_qty for purchase in purchases)
    move_batch_stock(
        ctx,
        batch,
        [Move(Pool.PAID_WAITING_CHOICE, Pool.CONSIGN_FROZEN, p.net_qty, Cause.CHOICE, p.pk) for p in purchases],
    )


@command(
    "SYS_CW_BATCH_START",
    label=_("Start the consignment"),
    perm=SYSTEM,
    states=Batch.start.sources,
    lock_first=reject_unreviewed,
)
def start_batch(ctx: Context, batch: Batch) -> None:
    require_uncontested(batch)
    if units_in(batch, Pool.PAID_WAITING_CHOICE):
        raise BusinessError("CHOICES_OPEN", _("Some buyers have not chosen yet."))
    if not batch.consign_qty:
        batch.closed_at = ctx.now
        batch.close(ctx)
        return
    for holdings in Holders(batch).locked_chunks(ctx):
        move_holdings(ctx, Holding.start, list(holdings.values()))
    batch.consign_start_at = ctx.now
    set_maturity(batch, ctx.now + timedelta(days=batch.rule_snapshot["expected_sale_days"]))
    batch.start(ctx)
    note_recall(ctx, batch)
    if batch.changes():
        batch.store(ctx)
    ctx.emit("batch.started", batch)


@command("SYS_CW_PRIMARY_COMPLETE", label=_("Complete consigned purchases"), perm=SYSTEM)
def complete_purchases(ctx: Context, *, ids: Sequence[int]) -> None:
    """Apart from the batch's start, because orders and purchases are locked before their batch."""
    started = Purchase.objects.filter(
        pk__in=ids, status__in=Purchase.complete.sources, batch__consign_start_at__isnull=False
    )
    facts = {pk: (order_id, at) for pk, order_id, at in started.values_list("pk", "order", "batch__consign_start_at")}
    complete_orders(ctx, [order_id for order_id, _at in facts.values()])
    purchases = ctx.lock(Purchase.objects.filter(pk__in=facts, status__in=Purchase.complete.sources))
    for purchase in purchases:
        start_observation(purchase, facts[purchase.pk][1])
    Purchase.complete.take_all(ctx, purchases)


@command("SYS_CW_PRIMARY_ORDER_COMPLETE", label=_("Complete flash orders after their refunds"), perm=SYSTEM)
def complete_held_orders(ctx: Context, *, ids: Sequence[int]) -> None:
    """An open refund keeps an order from completing together with its purchase."""
    orders = ctx.lock(Order.objects.filter(pk__in=ids, status=Order.Status.PAID))
    completed = Purchase.objects.filter(order__in=orders, status=Purchase.Status.COMPLETED)
    complete_orders(ctx, list(completed.values_list("order", flat=True)))
