"""A mark names a row that may have work for a job, where no index tells it from finished business.

The command that may cause the work makes the mark, in its transaction. The job asks its question of marked rows only.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.core.background.models import Mark
from apps.core.commands import Context
from apps.core.registry import Registry

CHECK_EVERY = timedelta(minutes=15)
# Given ids, it gives those that have work, or may yet get some without being marked again.
Keeper = Callable[[list[int]], Iterable[int]]
MARK_KEEPERS: Registry[str, Keeper] = Registry("Which marked rows keep their marks, by topic")


def keeps_marks(topic: str) -> Callable[[Keeper], Keeper]:
    return lambda keeper: MARK_KEEPERS.add(topic, keeper)


def mark(topic: str, ids: Iterable[int], due_at: datetime) -> None:
    """Always a new row, so that it waits for no lock, and a check that is under way cannot clear it."""
    for target_id in set(ids):
        Mark(topic=topic, target_id=target_id, due_at=due_at, check_at=due_at).insert()


def marked(topic: str, now: datetime) -> QuerySet:
    """For `filter(pk__in=...)`."""
    return Mark.objects.filter(topic=topic, due_at__lte=now).values("target_id")


def to_check(now: datetime) -> QuerySet[Mark]:
    return Mark.objects.filter(check_at__lte=now)


def clear_finished(ctx: Context, *, ids: Sequence[int]) -> None:
    for topic, keeper in MARK_KEEPERS.items():
        marks = Mark.objects.filter(pk__in=ids, topic=topic)
        if targets := list(marks.values_list("target_id", flat=True)):
            marks.exclude(target_id__in=list(keeper(targets))).delete()
            marks.update(check_at=ctx.now + CHECK_EVERY)
