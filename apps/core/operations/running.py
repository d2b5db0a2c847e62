"""Queues an operation and carries it out under a lease, so that another worker goes on if this one dies."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from apps.core import errors, tracing
from apps.core.background import leases
from apps.core.background.retries import retry_delay
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.operations import files
from apps.core.operations.access import access_of
from apps.core.operations.lanes import lane_of
from apps.core.operations.models import Operation
from apps.core.operations.patience import patiently
from apps.core.registry import Registry
from apps.core.spreadsheets import xlsx_bytes
from apps.core.spreadsheets.writing import Rows

logger = logging.getLogger(__name__)
MAX_UNFINISHED = 5
MAX_ATTEMPTS = 3
LONG_READ = timedelta(hours=2)
Status = Operation.Status

# By operation type. Each ends by calling `finish`, or by raising a BusinessError.
OPERATION_RUNNERS: Registry[str, Callable[["Worker"], None]] = Registry("What carries out an operation, by its type")


class StoppedError(Exception):
    """The operation was cancelled, or another worker has it."""


def enqueue(ctx: Context, operation_type: str, target_type: str = "", *, rows: int = 0, **columns: Any) -> Operation:
    """`rows` is about how many it will handle."""
    if ctx.actor:
        actor = ctx.lock_row(get_user_model(), ctx.actor.pk)
        if (
            Operation.objects.filter(requested_by_id=actor.pk, status__in=Operation.UNFINISHED).count()
            >= MAX_UNFINISHED
        ):
            message = _("You already have %(limit)s operations waiting. Wait for one, or cancel it.")
            raise BusinessError("TOO_MANY_OPERATIONS", message % {"limit": MAX_UNFINISHED}, status=429)
    return Operation.objects.create(
        operation_type=operation_type,
        target_type=target_type,
        lane=lane_of(operation_type, rows),
        trace_id=ctx.trace_id,
        language=translation.get_language(),
        requested_by_type=ctx.operator["operator_type"],
        requested_by_id=ctx.operator["operator_id"],
        merchant_id=ctx.actor.merchant_id if ctx.actor else None,
        next_retry_at=ctx.now,
        files_expire_at=ctx.now + files.KEPT,
        **columns,
    )


def _untaken(now: datetime) -> QuerySet[Operation]:
    waiting = Q(status=Status.QUEUED, next_retry_at__lte=now)
    return Operation.objects.filter(waiting | leases.abandoned(Operation))


def due_operations(now: datetime) -> QuerySet[Operation]:
    """Imports into one table take turns, whatever their lanes: neither would see the rows that the other adds."""
    ahead = Operation.objects.filter(
        Q(pk__lt=OuterRef("pk")) | Q(status=Status.RUNNING),
        status__in=Operation.UNFINISHED,
        operation_type=OuterRef("operation_type"),
        target_type=OuterRef("target_type"),
    )
    return _untaken(now).exclude(Exists(ahead), status=Status.QUEUED, operation_type=Operation.Type.IMPORT)


class Worker:
    """Works with the permissions that the requester has now, not those that they had when they asked."""

    def __init__(self, now: datetime, operation: Operation) -> None:
        self.operation = operation
        self.user: Any = get_user_model().objects.filter(pk=operation.requested_by_id or 0).first()
        self._now = now

    def context(self, **values: Any) -> Context:
        return Context(self.user, now=self._now, source="operation", **values)

    def step(self, text: StrOrPromise, **columns: Any) -> None:
        self.write(current_step=str(text), **columns)

    def long_step(self, text: StrOrPromise) -> None:
        """For one that reads a snapshot of whole tables, from inside which the lease cannot be renewed."""
        self.step(text, lease_until=leases.ends(LONG_READ))

    def count(self, succeeded: int, failed: int = 0, **columns: Any) -> None:
        self.write(success_count=succeeded, failure_count=failed, progress_done=succeeded + failed, **columns)

    def keep_table(self, name: object, header: Sequence[Any], rows: Rows) -> None:
        content = xlsx_bytes(header, rows, title=name)
        kept = patiently(lambda: files.keep(self.context(), f"{name}-{self.operation}.xlsx", content))
        self.write(result_file_id=kept)

    def finish(self, summary: str, status: str = "", **columns: Any) -> None:
        done = self.operation
        by_count = Status.SUCCEEDED if not done.failure_count else Status.PARTLY_FAILED if done.success_count else ""
        ended = {"finished_at": self._now + (timezone.now() - self._began), "lease_until": None, "next_retry_at": None}
        self.step("", status=status or by_count or Status.FAILED, result_summary=summary[:255], **ended, **columns)

    def write(self, **columns: Any) -> None:
        if not patiently(lambda: leases.renew(self.operation, **columns)):
            raise StoppedError
        vars(self.operation).update(columns)

    def run(self) -> None:
        self._began = timezone.now()
        try:
            if self.user and not self.user.is_active:
                raise errors.forbidden()
            if self.operation.attempt_count > MAX_ATTEMPTS:
                raise BusinessError("OPERATION_FAILED", _("It was interrupted %(n)s times.") % {"n": MAX_ATTEMPTS})
            if self.user:
                self.write(arguments={**self.operation.arguments, "access": access_of(self.user, self.operation)})
            OPERATION_RUNNERS[self.operation.operation_type](self)
        except BusinessError as error:
            if error.code == "BUSY" and self.operation.lane == Operation.Lane.SHORT:
                # A long import may hold its rows, so it queues behind that.
                self.write(status=Status.QUEUED, lane=Operation.Lane.FILES, next_retry_at=self._now)
            else:
                self.finish("", Status.FAILED, error_code=error.code, error_message=error.message)
        except StoppedError:
            raise
        except Exception:
            logger.exception("Operation %s failed", self.operation)
            self.write(status=Status.QUEUED, next_retry_at=self._now + retry_delay(self.operation.attempt_count))


def carry_out(ctx: Context, operation: Operation) -> None:
    start = {"attempt_count": F("attempt_count") + 1, "started_at": operation.started_at or ctx.now}
    if not leases.take(operation, _untaken(ctx.now), **start):
        return
    owner = operation.lease_owner
    operation.refresh_from_db()
    operation.lease_owner = owner  # Not that of a worker who has taken over since.
    with translation.override(operation.language), tracing.trace(operation.trace_id):
        try:
            Worker(ctx.now, operation).run()
        except StoppedError:
            logger.info("Operation %s was stopped", operation)
