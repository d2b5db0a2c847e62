from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.commands import SYSTEM, Context, command
from apps.core.records import store_all
from apps.fulfillment.creation import REMIND_EVERY
from apps.fulfillment.models import Fulfillment

Status = Fulfillment.Status


def to_remind(now: datetime) -> QuerySet[Fulfillment]:
    waiting = [*Fulfillment.UNSHIPPED, Status.SHIPPED]
    return Fulfillment.objects.filter(status__in=waiting, next_reminder_at__lte=now)


@command("SYS_FULFILLMENT_REMIND", label=_("Remind buyers of their deliveries"), perm=SYSTEM)
def remind_buyers(ctx: Context, *, ids: Sequence[int]) -> None:
    """The last reminder for an address or freight comes at its deadline, and hands the matter to staff."""
    fulfillments = ctx.lock(to_remind(ctx.now).filter(pk__in=ids))
    for fulfillment in fulfillments:
        fulfillment.next_reminder_at, due_at = None, fulfillment.address_due_at
        if fulfillment.status not in Fulfillment.WITH_BUYER or due_at is None:
            ctx.emit("fulfillment.receipt_due", fulfillment, occasion=str(fulfillment.version))
            continue
        ctx.emit("fulfillment.reminded", fulfillment, occasion=str(fulfillment.version))
        if ctx.now < due_at:
            fulfillment.next_reminder_at = min(due_at, ctx.now + REMIND_EVERY)
        else:
            fulfillment.overdue_at = due_at
            ctx.emit("fulfillment.overdue", fulfillment)
    store_all(ctx, fulfillments)
