"""What a draft activity offers: its products, and their SKUs with their rules."""

from collections.abc import Collection, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.cloud.activities import forms, sources
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku
from apps.cloud.activities.models.offers import PLATFORM_COST_POLICY
from apps.cloud.activities.queries import excess
from apps.cloud.supply.models import Supply
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.errors import BusinessError
from apps.core.types.money import FULL_RATE, require_money
from apps.places.models.pickup_points import PickupPoint

EDIT = "activities.edit_activity"
MAX_SKUS = 100
MAX_PICKUP_POINTS = 20


def _set_rules(offer: ActivitySku, rules: Mapping[str, Any]) -> None:
    for name, value in rules.items():
        setattr(offer, name, value)
    if not (0 <= offer.user_profit_rate <= FULL_RATE and 0 < offer.buyback_rate <= FULL_RATE):
        raise errors.invalid(_("Rates cannot exceed 100 percent, and the buyback rate must be above zero."))
    require_money(require_money(offer.activity_unit_price) * offer.activity_qty)
    offer.platform_profit_rate = FULL_RATE - offer.user_profit_rate


def require_available(*wanted: tuple[Supply, int]) -> None:
    """Names every excess at once. A draft holds no goods, so publishing asks again."""
    now = Supply.objects.in_bulk([supply.pk for supply, _quantity in wanted])
    if problems := [found for supply, quantity in wanted if (found := excess(now[supply.pk], quantity))]:
        raise BusinessError("INSUFFICIENT_SUPPLY", "\n".join(problems))


def keep_cover(ctx: Context, cover: Upload) -> str:
    return Attachment.keep(ctx, cover, merchant_id=None, public=True).address


def note_edit(ctx: Context, activity: Activity) -> None:
    """Any edit calls for a new source check, and makes an open publish page stale."""
    activity.reopen(ctx) if activity.status in Activity.reopen.sources else activity.store(ctx)


def new_offer(ctx: Context, activity: Activity, supply: Supply, rules: Mapping[str, Any]) -> ActivitySku:
    sku = supply.source_sku_value
    if activity.skus.filter(source_value=sku).exists():
        raise BusinessError("DUPLICATE_SKU", _("%(sku)s is already in this activity.") % {"sku": sku})
    template = sku.product.freight_template
    display = {
        "display_title": sku.product.name,
        "cover_image": sku.product.image,
        "choice_days": activity.choice_days_default,
        "supports_shipping": bool(template and sku.measure(template.charge_by)),
    }
    offer = ActivitySku(
        activity=activity,
        activity_product=ActivityProduct.objects.get_or_create(
            activity=activity, product=sku.product, defaults=display
        )[0],
        supply=supply,
        supply_unit_price=supply.supply_price,
        primary_after_sale_days=supply.after_sale_days,
        platform_cost_policy_snapshot=PLATFORM_COST_POLICY,
    )
    _set_rules(offer, rules)
    sources.adopt_source(offer, sku, ctx.now)
    sources.recheck(offer, ctx.now)
    offer.save()
    return offer


@command(
    "CW_ACTIVITY_ADD_SKU",
    label=_("Add a SKU"),
    perm=EDIT,
    domain="cloud",
    form=forms.AddSkuForm,
    states=Activity.EDITABLE,
)
def add_sku(ctx: Context, activity: Activity, *, supply: Supply, **rules: Any) -> ActivitySku:
    if activity.skus.count() >= MAX_SKUS:
        raise BusinessError("TOO_MANY_SKUS", _("An activity can have at most %(limit)s SKUs.") % {"limit": MAX_SKUS})
    note_edit(ctx, activity)
    offer = new_offer(ctx, activity, supply, rules)
    require_available((supply, offer.activity_qty))
    return offer


@command(
    "CW_ACTIVITY_PRODUCT_EDIT",
    label=_("Edit"),
    perm=EDIT,
    domain="cloud",
    form=forms.DisplayForm,
    states=ActivityProduct.publish.sources,
    parents=("activity",),
)
def edit_display(
    ctx: Context,
    product: ActivityProduct,
    *,
    display_title: str,
    cover_image: str,
    choice_days: int,
    cover: Upload | None = None,
) -> None:
    product.display_title, product.choice_days = display_title, choice_days
    product.cover_image = keep_cover(ctx, cover) if cover else cover_image
    product.rule_version += 1
    product.store(ctx)
    note_edit(ctx, product.activity)


@command(
    "CW_ACTIVITY_PRODUCT_DISPOSITIONS",
    label=_("Shipping and pickup"),
    perm=EDIT,
    domain="cloud",
    form=forms.DispositionsForm,
    hint=_("Buyers can always consign. Choose what else they may do with these goods."),
    states=ActivityProduct.publish.sources,
    parents=("activity",),
)
def offer_dispositions(
    ctx: Context,
    product: ActivityProduct,
    *,
    supports_shipping: bool = False,
    supports_pickup: bool = False,
    pickup_days: int | None = None,
    pickup_points: Collection[PickupPoint] = (),
) -> None:
    if supports_pickup and not (1 <= (pickup_days or 0) <= 30 and 1 <= len(pickup_points) <= MAX_PICKUP_POINTS):
        message = _("Pickup needs a period of 1 to 30 days, and 1 to %(limit)s pickup points.")
        raise errors.invalid(message % {"limit": MAX_PICKUP_POINTS})
    product.supports_shipping, product.supports_pickup = supports_shipping, supports_pickup
    product.pickup_days = pickup_days if supports_pickup else None
    product.pickup_points.set(pickup_points if supports_pickup else ())
    product.rule_version += 1
    product.store(ctx)
    note_edit(ctx, product.activity)


@command(
    "CW_ACTIVITY_SKU_EDIT",
    label=_("Edit"),
    perm=EDIT,
    domain="cloud",
    form=forms.RulesForm,
    states=ActivitySku.reopen.sources | ActivitySku.EDITABLE,
    parents=("activity",),
)
def edit_sku(ctx: Context, offer: ActivitySku, **rules: Any) -> None:
    _set_rules(offer, rules)
    require_available((offer.supply, offer.activity_qty))
    offer.rule_version += 1
    offer.reopen(ctx) if offer.status in ActivitySku.reopen.sources else offer.store(ctx)
    note_edit(ctx, offer.activity)


@command(
    "CW_ACTIVITY_SKU_REMOVE",
    label=_("Remove"),
    perm=EDIT,
    domain="cloud",
    states=ActivitySku.EDITABLE,
    parents=("activity",),
    danger=True,
)
def remove_sku(ctx: Context, offer: ActivitySku) -> Activity:
    ActivitySku.objects.filter(pk=offer.pk).delete()
    ActivityProduct.objects.filter(pk=offer.activity_product_id, skus__isnull=True).delete()
    note_edit(ctx, offer.activity)
    return offer.activity
