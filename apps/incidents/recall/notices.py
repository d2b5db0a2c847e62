from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Lot
from apps.core.commands import Context
from apps.incidents.models.recalls import RUN, Recall
from apps.incidents.recall.forward import Spread, Where
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff, platform_staff
from apps.notifications.registry import Audience


def _to_buyers(recall: Recall, is_certain: bool | None = None, *, cleared: bool = False) -> Letters:
    """One letter for each order. Holders have no refund to claim, and their batch tells them."""
    words = {"goods": recall.warning.goods, "lot": recall.warning.lot_no, "message": recall.warning.message}
    stops = [stop for stop in Spread(recall.lot).paid_stops if stop.where != Where.CONSIGNED]
    if cleared:  # Another recall may still cover an order's goods.
        still = {stop.order for stop in stops if stop.lot.is_recalled}
        stops = [stop for stop in stops if stop.order not in still]
    certain = {stop.order for stop in stops if stop.is_certain}
    for stop in stops:
        if is_certain in (None, stop.order in certain):
            yield Letter(stop.order.user_id, stop.order, {**words, "order": stop.order}, recall.recall_no)


@notice(
    "recall.started",
    Audience.BUYER,
    _("Recall: {goods}"),
    _(
        "Your order {order} has {goods} of lot {lot}, which is being recalled. {message}"
        " Open the order for your refund."
    ),
    urgent=True,
)
def started(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    return _to_buyers(recall, is_certain=True)


@notice(
    "recall.may_concern",
    Audience.BUYER,
    _("Recall: {goods}"),
    _(
        "Your order {order} may have {goods} of lot {lot}, which is being recalled. {message}"
        " Open the order for your refund."
    ),
    on="recall.started",
    urgent=True,
)
def may_concern(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    return _to_buyers(recall, is_certain=False)


@notice(
    "recall.of_supply",
    Audience.MERCHANT,
    _("Your supply is being recalled"),
    _("{supply} is being recalled, and its sale and settlement are frozen. Buyers were told: {message}"),
    on="recall.started",
)
def of_supply(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    for supply in Spread(recall.lot).supplies:
        for user_id in merchant_staff(supply.merchant, "supply.view_supply", supply):
            yield Letter(user_id, supply, {"supply": supply, "message": recall.warning.message}, recall.recall_no)


@notice(
    "recall.called_off",
    Audience.BUYER,
    _("Recall called off: {goods}"),
    _("The recall of {goods}, lot {lot}, is called off. It no longer concerns your order {order}."),
)
def called_off(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    return _to_buyers(recall, cleared=True)


def _to_merchant(recall: Recall) -> Letters:
    words = {"goods": recall.warning.goods, "lot": recall.warning.lot_no, "message": recall.warning.message}
    for user_id in merchant_staff(recall.lot.merchant, "incidents.view_recall", recall):
        yield Letter(user_id, recall, words)


@notice(
    "recall.of_own_lot",
    Audience.MERCHANT,
    _("Your lot is being recalled"),
    _("{goods} of lot {lot} is being recalled, and you bear its buyers' refunds. They were told: {message}"),
    on="recall.started",
)
def of_own_lot(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    if recall.lot.origin in (Lot.Origin.STOCK, Lot.Origin.BEFORE_LOTS) and not recall.lot.merchant.is_platform:
        yield from _to_merchant(recall)


@notice(
    "recall.own_called_off",
    Audience.MERCHANT,
    _("Recall called off: {goods}"),
    _("The recall of {goods}, lot {lot}, is called off."),
    on="recall.called_off",
)
def own_called_off(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    if not recall.lot.merchant.is_platform:
        yield from _to_merchant(recall)


@notice(
    "recall.claim_waits",
    Audience.STAFF,
    _("A recall's buyers wait for their refund"),
    _("Claims on recall {recall} are past the daily limit. Press “Refund all buyers”, and have it confirmed."),
)
def claim_waits(ctx: Context, recall: Recall, payload: dict[str, Any]) -> Letters:
    for user_id in platform_staff(RUN, recall):
        yield Letter(user_id, recall, {"recall": recall}, f"{ctx.now:%F}")
