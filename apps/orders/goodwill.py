"""What one member of staff may give in a day, without a second person."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

from apps.accounts.models import User
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults

DAY = timedelta(days=1)


def lock_actor(ctx: Context, target: object) -> None:
    """What they have given is counted under this lock."""
    if ctx.actor:
        ctx.lock_row(User, ctx.actor.pk)


def is_past_the_daily_limit(amounts: Iterable[Decimal]) -> bool:
    return sum(amounts) > BusinessDefaults.load().daily_discretion
