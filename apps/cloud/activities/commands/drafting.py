"""Preparing an activity. Nothing here holds any stock."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities import forms, sources
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku
from apps.cloud.activities.models.activity import PLATFORM_COST_POLICY
from apps.cloud.supply.models import Supply
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.records import store_all
from apps.core.scopes.filter import require_whole_domain
from apps.core.types.money import FULL_RATE, require_money
from apps.places.models.pickup_points import PickupPoint

EDIT = "activities.edit_activity"
MAX_SKUS = 100
MAX_PICKUP_POINTS = 20


def _set_schedule(ctx: Context, activity: Activity, schedule: Mapping[str, Any]) -> None:
    for name, value in schedule.items():
        setattr(activity, name, value)
    if activity.end_at <= max(activity.start_at, ctx.now):
        raise errors.invalid(_("The end must be after the start, and in the future."))
    if activity.preview_at and activity.preview_at > activity.start_at:
        raise errors.invalid(_("Buyers must be able to see the activity by the time it starts."))


def _set_rules(offer: ActivitySku, rules: Mapping[str, Any]) -> None:
    for name, value in rules.items():
        setattr(offer, name, value)
    if not (0 <= offer.user_profit_rate <= FULL_RATE and 0 < offer.buyback_rate <= FULL_RATE):
        raise errors.invalid(_("Rates cannot exceed 100 percent, and the buyback rate must be above zero."))
    require_money(require_money(offer.activity_unit_price) * offer.activity_qty)
    offer.platform_profit_rate = FULL_RATE - offer.user_profit_rate


def _changed(ctx: Context, activity: Activity) -> None:
    """Any edit calls for a new source check, and makes an open publish page stale."""
    activity.reopen(ctx) if activity.status in Activity.reopen.sources else activity.store(ctx)


def _new_activity(ctx: Context, schedule: Mapping[str, Any]) -> Activity:
    require_whole_domain(ctx.actor, "cloud")
    activity = Activity()
    _set_schedule(ctx, activity, schedule)
    activity.save()
    return activity


def _new_offer(ctx: Context, activity: Activity, supply: Supply, rules: Mapping[str, Any]) -> ActivitySku:
    sku = supply.source_sku_value
    if activity.skus.filter(source_value=sku).exists():
        raise BusinessError("DUPLICATE_SKU", _("%(sku)s is already in this activity.") % {"sku": sku})
    display = {
        "display_title": sku.product.name,
        "cover_image": sku.product.image,
        "choice_days": activity.choice_days_default,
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


@command("CW_ACTIVITY_CREATE", label=_("New activity"), perm=EDIT, domain="cloud", form=forms.ScheduleForm)
def create_activity(ctx: Context, *, name: str, start_at: datetime, end_at: datetime, **schedule: Any) -> Activity:
    return _new_activity(ctx, {"name": name, "start_at": start_at, "end_at": end_at, **schedule})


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
    _changed(ctx, activity)
    return _new_offer(ctx, activity, supply, rules)


@command(
    "CW_ACTIVITY_EDIT", label=_("Edit"), perm=EDIT, domain="cloud", form=forms.ScheduleForm, states=Activity.EDITABLE
)
def edit_activity(ctx: Context, activity: Activity, **schedule: Any) -> None:
    following = ctx.lock(activity.products.filter(choice_days=activity.choice_days_default))
    _set_schedule(ctx, activity, schedule)
    for product in following:
        product.choice_days = activity.choice_days_default
    store_all(ctx, following)
    _changed(ctx, activity)


@command(
    "CW_ACTIVITY_CHECK_SOURCES",
    label=_("Check sources"),
    perm=EDIT,
    domain="cloud",
    hint=_("Compares each SKU with the catalogue. A draft takes over the changes; a published one only shows them."),
    states=[*Activity.EDITABLE, *Activity.end.sources],
)
def check_sources(ctx: Context, activity: Activity) -> None:
    offers = ctx.lock(activity.skus.all())
    for offer in offers:
        sources.recheck(offer, ctx.now)
        step = ActivitySku.mark_ready if offer.source_sync_status in sources.USABLE else ActivitySku.reopen
        step.take(offer, ctx) if offer.status in step.sources else offer.store(ctx)
    ready = offers and all(offer.status == ActivitySku.Status.PUBLISHABLE for offer in offers)
    step = Activity.mark_ready if ready else Activity.reopen
    step.take(activity, ctx) if activity.status in step.sources else activity.store(ctx)


@command(
    "CW_ACTIVITY_COPY",
    label=_("Copy"),
    perm=EDIT,
    domain="cloud",
    form=forms.CopyForm,
    hint=_("Makes a draft with the same SKUs and rules."),
)
def copy_activity(ctx: Context, original: Activity, **schedule: Any) -> Activity:
    activity = _new_activity(ctx, schedule)
    for product in original.products.all():
        follows_default = product.choice_days == original.choice_days_default
        copy = ActivityProduct.objects.create(
            activity=activity,
            product_id=product.product_id,
            display_title=product.display_title,
            cover_image=product.cover_image,
            choice_days=activity.choice_days_default if follows_default else product.choice_days,
            supports_shipping=product.supports_shipping,
            supports_pickup=product.supports_pickup,
            pickup_days=product.pickup_days,
        )
        copy.pickup_points.set(product.pickup_points.all())
    for offer in original.skus.order_by("pk"):
        _new_offer(ctx, activity, offer.supply, {name: getattr(offer, name) for name in forms.RulesForm.base_fields})
    return activity


@command(
    "CW_ACTIVITY_DISCARD",
    label=_("Discard"),
    perm=EDIT,
    domain="cloud",
    form=ReasonForm,
    states=Activity.discard.sources,
    danger=True,
)
def discard_activity(ctx: Context, activity: Activity, *, reason: str) -> None:
    ActivityProduct.close.take_all(ctx, ctx.lock(activity.products.all()))
    ActivitySku.close.take_all(ctx, ctx.lock(activity.skus.all()))
    activity.closed_at = ctx.now
    activity.discard(ctx)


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
    ctx: Context, product: ActivityProduct, *, display_title: str, cover_image: str, choice_days: int
) -> None:
    product.display_title, product.cover_image, product.choice_days = display_title, cover_image, choice_days
    product.rule_version += 1
    product.store(ctx)
    _changed(ctx, product.activity)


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
    _changed(ctx, product.activity)


@command(
    "CW_ACTIVITY_SKU_EDIT",
    label=_("Edit"),
    perm=EDIT,
    domain="cloud",
    form=forms.RulesForm,
    states=ActivitySku.EDITABLE,
    parents=("activity",),
)
def edit_sku(ctx: Context, offer: ActivitySku, **rules: Any) -> None:
    _set_rules(offer, rules)
    offer.rule_version += 1
    offer.reopen(ctx) if offer.status in ActivitySku.reopen.sources else offer.store(ctx)
    _changed(ctx, offer.activity)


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
    _changed(ctx, offer.activity)
    return offer.activity
