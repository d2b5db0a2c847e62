from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import goods_name
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.core.background.jobs import job
from apps.core.commands import Context, transact
from apps.notifications.letters import Letter, Letters, notice, post
from apps.notifications.models import NotificationLog
from apps.notifications.registry import Audience, Notice

REMINDER_LEAD = timedelta(hours=24)
CHOICE_REMINDER = Notice(
    "purchase.choice_due",
    Audience.BUYER,
    _("Choose what happens to your goods"),
    _("Please choose what happens to your {quantity} of {goods} before {deadline}. With no choice they are consigned."),
    urgent=True,
)


def holders(batch: Batch) -> Iterator[tuple[int, int]]:
    """Each holder once, with the units of all their holdings."""
    return iter(
        batch.holdings.values("user").annotate(units=Sum("initial_qty")).values_list("user", "units").order_by("user")
    )


def _close_to_deadline(now: datetime) -> QuerySet[Purchase]:
    undecided = Purchase.objects.filter(status=Purchase.Status.AWAITING_CHOICE)
    return undecided.filter(choice_deadline_at__gt=now, choice_deadline_at__lte=now + REMINDER_LEAD)


def remind_to_choose(ctx: Context, *, ids: list[int]) -> None:
    def letters() -> Letters:
        for purchase in _close_to_deadline(ctx.now).filter(pk__in=ids):
            goods = goods_name(purchase.sku_snapshot)
            values = {"goods": goods, "quantity": purchase.net_qty, "deadline": purchase.choice_deadline_at}
            yield Letter(purchase.user_id, purchase, values)

    transact(ctx, lambda ctx: post(ctx, CHOICE_REMINDER, letters()))


@job(
    "purchases.remind_to_choose",
    remind_to_choose,
    label=_("Remind buyers to choose"),
    every=timedelta(minutes=1),
    in_sets=True,
)
def unreminded(now: datetime) -> QuerySet:
    reminders = NotificationLog.objects.filter(business_id=OuterRef("pk"), template_code=CHOICE_REMINDER.code)
    return _close_to_deadline(now).filter(~Exists(reminders))


@notice(
    "batch.started",
    Audience.BUYER,
    _("Your consignment has started"),
    _("Your {quantity} of {goods} are on consignment in batch {batch_no}, which matures at {maturity}."),
)
def started(ctx: Context, batch: Batch, payload: dict[str, Any]) -> Letters:
    if batch.recalled_at:
        return
    values = {"goods": batch.goods, "batch_no": batch.batch_no, "maturity": batch.maturity_at}
    for user_id, quantity in holders(batch):
        yield Letter(user_id, batch, {**values, "quantity": quantity})
