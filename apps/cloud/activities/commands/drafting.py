"""Preparing an activity. Nothing here holds any stock."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities import forms, sources
from apps.cloud.activities.commands.offers import EDIT, new_offer, note_edit
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku
from apps.cloud.activities.queries import excess
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.records import store_all
from apps.core.scopes.filter import require_whole_domain


def _set_schedule(ctx: Context, activity: Activity, schedule: Mapping[str, Any]) -> None:
    for name, value in schedule.items():
        setattr(activity, name, value)
    if activity.end_at <= max(activity.start_at, ctx.now):
        raise errors.invalid(_("The end must be after the start, and in the future."))
    if activity.preview_at and activity.preview_at > activity.start_at:
        raise errors.invalid(_("Buyers must be able to see the activity by the time it starts."))


def new_activity(ctx: Context, schedule: Mapping[str, Any]) -> Activity:
    require_whole_domain(ctx.actor, "cloud")
    activity = Activity()
    _set_schedule(ctx, activity, schedule)
    activity.save()
    return activity


@command("CW_ACTIVITY_CREATE", label=_("New activity"), perm=EDIT, domain="cloud", form=forms.ScheduleForm)
def create_activity(ctx: Context, *, name: str, start_at: datetime, end_at: datetime, **schedule: Any) -> Activity:
    return new_activity(ctx, {"name": name, "start_at": start_at, "end_at": end_at, **schedule})


@command(
    "CW_ACTIVITY_EDIT", label=_("Edit"), perm=EDIT, domain="cloud", form=forms.ScheduleForm, states=Activity.EDITABLE
)
def edit_activity(ctx: Context, activity: Activity, **schedule: Any) -> None:
    following = ctx.lock(activity.products.filter(choice_days=activity.choice_days_default))
    _set_schedule(ctx, activity, schedule)
    for product in following:
        product.choice_days = activity.choice_days_default
    store_all(ctx, following)
    note_edit(ctx, activity)


@command(
    "CW_ACTIVITY_CHECK_SOURCES",
    label=_("Check sources"),
    perm=EDIT,
    domain="cloud",
    hint=_("Compares each SKU with the catalogue. A draft takes over the changes; a published one only shows them."),
    states=Activity.end.sources | Activity.EDITABLE,
    rare=True,
)
def check_sources(ctx: Context, activity: Activity) -> None:
    offers = ctx.lock(activity.skus.all())
    for offer in offers:
        sources.recheck(offer, ctx.now)
        transition = ActivitySku.mark_ready if offer.source_sync_status in sources.USABLE else ActivitySku.reopen
        transition.take(offer, ctx) if offer.status in transition.sources else offer.store(ctx)
    ready = offers and all(offer.status == ActivitySku.Status.PUBLISHABLE for offer in offers)
    transition = Activity.mark_ready if ready else Activity.reopen
    transition.take(activity, ctx) if activity.status in transition.sources else activity.store(ctx)


def _copied(request: HttpRequest, copy: Activity) -> str:
    problems = (excess(offer.supply, offer.activity_qty) for offer in copy.skus.select_related("supply").order_by("pk"))
    return " ".join([str(_("The copy is a draft.")), *filter(None, problems)])


@command(
    "CW_ACTIVITY_COPY",
    label=_("Copy"),
    perm=EDIT,
    domain="cloud",
    form=forms.CopyForm,
    hint=_("Makes a draft with the same SKUs and rules."),
    done=_copied,
)
def copy_activity(ctx: Context, original: Activity, **schedule: Any) -> Activity:
    activity = new_activity(ctx, schedule)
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
        new_offer(ctx, activity, offer.supply, {name: getattr(offer, name) for name in forms.RulesForm.base_fields})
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
