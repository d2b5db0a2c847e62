"""An import's progress. It goes through a cache, since nobody could read it from the import's own transaction."""

from django.core.cache import caches

from apps.core.operations.models import Operation

KEPT_SECONDS = 3600


def publish(operation: Operation, done: int, total: int) -> None:
    if done % max(total // 100, 1) == 0:
        caches["progress"].set(operation.lease_owner, (operation.current_step, done, total), KEPT_SECONDS)


def bring_up_to_date(operation: Operation) -> None:
    """For showing it. The row is not saved."""
    published = operation.status == Operation.Status.RUNNING and caches["progress"].get(operation.lease_owner)
    if published and published[0] == operation.current_step:
        _step, operation.success_count, operation.progress_total = published
        operation.progress_done = operation.success_count
