"""Prices at which the platform loses on every unit. Holders get their principal whatever a resale brings."""

from decimal import Decimal
from typing import Any

from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from apps.catalog.commands.prices import LOWEST_SHARE
from apps.catalog.models import Sku
from apps.cloud.activities.models import ActivitySku, Batch
from apps.cloud.activities.queries import highest_price
from apps.core.approvals.edits import watch
from apps.core.commands import Context
from apps.core.display import money
from apps.core.scopes.domains import Domain

# The concern, a price, what it is compared with, and the share of that which it must reach.
Floor = tuple[Any, Decimal, Decimal, Decimal | int]


def _unaudited_floor(offer: ActivitySku) -> list[Floor]:
    """A supply price that one person typed is no floor, so the rule for cutting a shop price stands in for it."""
    if not offer.supply.is_unaudited:
        return []
    concern = _(
        "%(offer)s: the flash price %(price)s is under half of the %(floor)s that it has cost in the shop."
        " On %(units)s units that is %(loss)s."
    )
    return [(concern, offer.activity_unit_price, highest_price(offer.supply.source_sku_value), LOWEST_SHARE)]


def question_offer(ctx: Context, offer: ActivitySku, resale_sku: Sku, buyback_sku: Sku) -> None:
    flash = offer.activity_unit_price
    floors: tuple[Floor, ...] = (
        (
            _(
                "%(offer)s: the flash price %(price)s is below the supply price %(floor)s."
                " On %(units)s units that is %(loss)s."
            ),
            flash,
            offer.supply_unit_price,
            1,
        ),
        (
            _(
                "%(offer)s: the resale price %(price)s is below the flash price %(floor)s."
                " On %(units)s units that is %(loss)s."
            ),
            resale_sku.price,
            flash,
            1,
        ),
        (
            _(
                "%(offer)s: goods bought back would sell at %(price)s, under half of the flash price %(floor)s."
                " On %(units)s units that is %(loss)s."
            ),
            buyback_sku.price,
            flash,
            LOWEST_SHARE,
        ),
    )
    for concern, price, floor, share in (*floors, *_unaudited_floor(offer)):
        if price < floor * share:
            amounts = {"price": price, "floor": floor, "loss": (floor - price) * offer.activity_qty}
            shown = {name: money(amount) for name, amount in amounts.items()}
            ctx.ask_second_person(Domain.CLOUD, concern, offer=offer, units=offer.activity_qty, **shown)


@watch(Sku)
def resale_covers_the_principal(ctx: Context, sku: Sku, stored: Sku | None) -> None:
    if not (stored and sku.price < stored.price):
        return
    batches = Batch.objects.filter(resale_sku=sku).exclude(status=Batch.Status.CLOSED)
    flash: Decimal | None = batches.aggregate(price=Max("purchase_unit_price"))["price"]
    if flash and sku.price < flash:
        concern = _(
            "%(sku)s would be resold at %(price)s, but its holders paid up to %(flash)s and get that back in full."
            " The platform would lose %(loss)s on each unit."
        )
        amounts = {"price": money(sku.price), "flash": money(flash), "loss": money(flash - sku.price)}
        ctx.ask_second_person(Domain.CLOUD, concern, sku=sku, **amounts)
