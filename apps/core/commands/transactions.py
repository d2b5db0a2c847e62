import logging
import random
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from django.db import OperationalError, connection, transaction
from django.utils.translation import gettext as _

from apps.core import clock, tracing
from apps.core.commands.context import Context
from apps.core.errors import BusinessError

logger = logging.getLogger(__name__)
T = TypeVar("T")
# A deadlock also drops every savepoint, so inside a nested block it surfaces as "savepoint does not exist".
MYSQL_DEADLOCK = (1213, 1305)
LOCK_TIMEOUTS = (1205, "database is locked")
ATTEMPTS = 5


def transact(ctx: Context, work: Callable[[Context], T]) -> T:
    """Run `work` in one transaction with its transition, audit and outbox rows. Deadlocks are retried."""
    nested = connection.in_atomic_block
    for attempt in range(ATTEMPTS):
        fresh = replace(ctx)
        try:
            with clock.at(ctx.now), tracing.trace(ctx.trace_id), transaction.atomic():
                result = work(fresh)
                fresh.finish()
            if ctx.operation and not nested:
                facts = {"trace_id": ctx.trace_id, "operation": ctx.operation, "source": ctx.source}
                logger.info("Committed %s", ctx.operation, extra=facts)
            return result
        except OperationalError as error:
            # A deadlock rolls back the outermost transaction, so only that one can start again.
            if nested or error.args[0] not in (*MYSQL_DEADLOCK, *LOCK_TIMEOUTS):
                raise
            if error.args[0] not in MYSQL_DEADLOCK:
                break
            time.sleep(random.uniform(0, 0.02 * 2**attempt))
    raise BusinessError("BUSY", _("This record is busy. Nothing was changed; please try again."))
