"""No message carries a voucher: the buyer opens it in the shop."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models.pickups import Pickup, PickupVerification
from apps.core.background.jobs import job
from apps.core.commands import Context, transact
from apps.notifications.letters import Letter, Letters, notice, post
from apps.notifications.models import NotificationLog
from apps.notifications.registry import Audience, Notice

REMINDER_LEAD = timedelta(hours=24)
REMINDER = Notice(
    "pickup.due",
    Audience.BUYER,
    _("Please pick up your goods"),
    _("Your {quantity} of {goods} wait at {point} until {deadline}."),
)


def _letter(pickup: Pickup, occasion: object = "", **more: object) -> Letter:
    values = {"goods": pickup.goods, "point": pickup.pickup_point_snapshot["name"], "deadline": pickup.expires_at}
    return Letter(pickup.user_id, pickup, {**values, "quantity": pickup.remaining_qty, **more}, str(occasion))


@notice(
    "pickup.issued",
    Audience.BUYER,
    _("Your pickup voucher is ready"),
    _("Show your voucher at {point} before {deadline} to pick up {quantity} of {goods}."),
)
def issued(ctx: Context, pickup: Pickup, payload: dict[str, Any]) -> Letters:
    yield _letter(pickup, quantity=pickup.pickup_qty)


@notice(
    "pickup.voucher_replaced",
    Audience.BUYER,
    _("Your pickup voucher was replaced"),
    _("The old voucher for {goods} no longer works. Open your order to see the new one."),
)
def replaced(ctx: Context, pickup: Pickup, payload: dict[str, Any]) -> Letters:
    yield _letter(pickup, payload["voucher_version"])


@notice(
    "pickup.verified",
    Audience.BUYER,
    _("Your goods were picked up"),
    _("{quantity} of {goods} were handed over at {point}. If you did not get them, tell customer service."),
)
def verified(ctx: Context, entry: PickupVerification, payload: dict[str, Any]) -> Letters:
    yield _letter(entry.pickup, entry.pk, quantity=entry.verified_qty)


@notice(
    "pickup.reversed",
    Audience.BUYER,
    _("A handover was reversed"),
    _("{quantity} of {goods} were recorded as picked up by mistake. They are still at {point}."),
)
def reversed_(ctx: Context, entry: PickupVerification, payload: dict[str, Any]) -> Letters:
    yield _letter(entry.pickup, entry.pk, quantity=-entry.verified_qty)


@notice(
    "pickup.overdue",
    Audience.BUYER,
    _("Your pickup is overdue"),
    _("{quantity} of {goods} were not picked up in time. You can pay freight to have them shipped, or contact us."),
)
def overdue(ctx: Context, pickup: Pickup, payload: dict[str, Any]) -> Letters:
    if pickup.status == Pickup.Status.OVERDUE:
        yield _letter(pickup, payload["occasion"])


@notice("pickup.extended", Audience.BUYER, _("Your pickup deadline was extended"), REMINDER.body)
def extended(ctx: Context, pickup: Pickup, payload: dict[str, Any]) -> Letters:
    if pickup.status in Pickup.COLLECTABLE:
        yield _letter(pickup, payload["occasion"])


def _close_to_deadline(now: datetime) -> QuerySet[Pickup]:
    waiting = Pickup.objects.filter(status__in=Pickup.COLLECTABLE)
    return waiting.filter(expires_at__gt=now, expires_at__lte=now + REMINDER_LEAD)


def remind_to_pick_up(ctx: Context, *, ids: list[int]) -> None:
    due = _close_to_deadline(ctx.now).filter(pk__in=ids).select_related("cloud_order_item")
    transact(ctx, lambda ctx: post(ctx, REMINDER, (_letter(row, int(row.expires_at.timestamp())) for row in due)))


@job(
    "purchases.remind_to_pick_up",
    remind_to_pick_up,
    label=_("Remind buyers to pick up"),
    every=timedelta(minutes=1),
    in_sets=True,
)
def unreminded(now: datetime) -> QuerySet:
    """An extended deadline gets a reminder of its own."""
    reminders = NotificationLog.objects.filter(
        business_id=OuterRef("pk"),
        template_code=REMINDER.code,
        scheduled_at__gte=OuterRef("expires_at") - REMINDER_LEAD,
    )
    return _close_to_deadline(now).filter(~Exists(reminders))
