from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.cloud.activities import dispositions, outlets, sources
from apps.cloud.activities.commands.prices import question_offer
from apps.cloud.activities.forms import PublishForm
from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku, Batch, PoolBalance
from apps.cloud.activities.outlets import Outlets
from apps.cloud.activities.queries import publish_blockers
from apps.cloud.supply.inventory import move_supply_stock
from apps.cloud.supply.models import Supply
from apps.cloud.supply.pools import Pool, SupplyPool
from apps.core.commands import Context, command
from apps.core.commands.figures import Typed
from apps.core.defaults import BusinessDefaults
from apps.core.display import yuan
from apps.core.errors import BusinessError
from apps.core.records import bulk
from apps.core.scopes.domains import Domain
from apps.core.switches.models import Switch
from apps.core.types import snapshots
from apps.core.types.money import ZERO

PUBLISH = "activities.publish_activity"
SKU_RULES = (
    "activity_unit_price",
    "per_user_limit",
    "expected_sale_days",
    "maturity_resolution_days",
    "settlement_mode",
    "user_profit_rate",
    "platform_profit_rate",
    "buyback_rate",
    "primary_after_sale_days",
    "secondary_after_sale_days",
    "platform_cost_policy_snapshot",
    "rule_version",
)
PRODUCT_RULES = (
    "display_title",
    "supports_shipping",
    "supports_pickup",
    "supports_consign",
    "choice_days",
    "pickup_days",
)


def _worst_and_best(activity: Activity, typed: Typed) -> str:
    worst = best = ZERO
    for offer in activity.skus.select_related("supply"):
        price = Outlets(typed.get(f"resale_{offer.pk}"), None, typed.get(f"price_{offer.pk}")).resale_price(offer)
        lowest, highest = offer.terms.outcomes(offer.activity_qty, offer.supply.unit_cost, Decimal(price))
        worst, best = worst + lowest, best + highest
    sentence = _(
        "If it sells out, the platform's result is %(worst)s at worst and %(best)s at best, at the resale prices below."
        " That is before operating costs, coupons and fees."
    )
    return sentence % {"worst": yuan(worst), "best": yuan(best)}


@command(
    "CW_ACTIVITY_PUBLISH",
    label=_("Publish"),
    perm=PUBLISH,
    domain="cloud",
    form=PublishForm,
    hint=_("Publishing allocates the goods and freezes every rule. It cannot be undone."),
    states=Activity.publish.sources,
    switch=Switch.Code.CLOUD,
    figures=_worst_and_best,
    usual=True,
)
def publish_activity(
    ctx: Context,
    activity: Activity,
    *,
    chosen: Mapping[int, Outlets] | None = None,
    same_goods: bool = False,
) -> None:
    """`chosen` gives each activity SKU's outlets by its id. The others get the suggested ones."""
    products, offers = ctx.lock(activity.products.all()), ctx.lock(activity.skus.all())
    ctx.lock(Supply.objects.filter(pk__in=[offer.supply_id for offer in offers]))
    for offer in offers:
        offer.supply = ctx.lock_row(Supply, offer.supply_id)
    chosen = {offer.pk: Outlets(*(chosen or {}).get(offer.pk) or outlets.suggest(offer)) for offer in offers}
    # Or a price could be lowered between this command's reading it and its batch being there to be seen.
    ctx.lock(Sku.objects.filter(pk__in=[sku.pk for each in chosen.values() for sku in each[:2] if sku]))
    _refuse_blockers(ctx, activity, offers, chosen, same_goods)

    for offer in offers:
        sources.recheck(offer, ctx.now)
        offer.resale_sku_value, offer.buyback_sku = outlets.provide(offer, chosen[offer.pk])
        question_offer(ctx, offer, *(Sku.objects.get(pk=sku.pk) for sku in (offer.resale_sku_value, offer.buyback_sku)))
        offer.resale_product_id = offer.resale_sku_value.product_id
        offer.freight_snapshot = dispositions.freight_terms(offer, ctx.now)
        offer.publish(ctx)
        batch = _create_batch(ctx, activity, offer, offer.resale_sku_value, offer.buyback_sku)
        allocation = (offer.activity_qty, Cause.ACTIVITY_ALLOCATE, batch.pk)
        move_supply_stock(
            ctx, offer.supply, SupplyPool.AVAILABLE, SupplyPool.ALLOCATED, *allocation, activity_sku_id=offer.pk
        )
        move_batch_stock(ctx, batch, [Move(SupplyPool.ALLOCATED, Pool.ACTIVITY_AVAILABLE, *allocation)])
    for product in products:
        if not (product.supports_shipping or product.supports_pickup):
            concern = _("%(product)s can be neither shipped nor picked up, so its buyers would never get the goods.")
            ctx.ask_second_person(Domain.CLOUD, concern, product=product)
    ActivityProduct.publish.take_all(ctx, products)
    activity.publish_at = ctx.now
    activity.publish(ctx)
    ctx.emit("activity.published", activity)


def _refuse_blockers(
    ctx: Context,
    activity: Activity,
    offers: Sequence[ActivitySku],
    chosen: Mapping[int, Outlets],
    same_goods: bool,
) -> None:
    blockers = list(publish_blockers(activity, offers, ctx.now))
    for offer in offers:
        blockers += outlets.problems(offer, chosen[offer.pk])
        if not same_goods and outlets.sells_other_goods(offer, chosen[offer.pk]):
            message = _(
                "%(offer)s: its resale SKU also sells another source SKU. Confirm that they are the same goods."
            )
            blockers.append(message % {"offer": offer})
    if blockers:
        raise BusinessError("PUBLISH_BLOCKED", "\n".join(blockers), details=blockers)


def _create_batch(ctx: Context, activity: Activity, offer: ActivitySku, resale_sku: Sku, buyback_sku: Sku) -> Batch:
    product = offer.activity_product
    rules = {
        **{name: getattr(offer, name) for name in SKU_RULES},
        **{name: getattr(product, name) for name in PRODUCT_RULES},
        "pickup_points": dispositions.open_points(product),
        "payment_timeout_minutes": activity.payment_timeout_minutes,
        "requires_verified_phone": activity.requires_verified_phone,
    }
    assert offer.supply.lot_id
    batch = Batch.objects.create(
        activity=activity,
        activity_product=product,
        activity_sku=offer,
        source_product_id=offer.source_product_id,
        source_value_id=offer.source_value_id,
        source_unique=offer.source_unique,
        source_snapshot=offer.source_snapshot,
        supply=offer.supply,
        lot_id=offer.supply.lot_id,
        merchant_id=offer.supply.merchant_id,
        resale_sku=resale_sku,
        buyback_sku=buyback_sku,
        purchase_unit_price=offer.activity_unit_price,
        supply_unit_price=offer.supply_unit_price,
        settlement_mode=offer.settlement_mode,
        user_profit_rate=offer.user_profit_rate,
        buyback_rate=offer.buyback_rate,
        auto_posting_limit=BusinessDefaults.load().auto_posting_limit,
        rule_snapshot=snapshots.freeze(rules, source_version=offer.version, now=ctx.now),
        activity_qty=offer.activity_qty,
        sale_start_at=activity.start_at,
        sale_end_at=activity.end_at,
        choice_deadline_at=activity.end_at + timedelta(days=product.choice_days),
    )
    bulk.insert(PoolBalance, [{"batch_id": batch.pk, "pool_code": code} for code in Pool.values])
    return batch
