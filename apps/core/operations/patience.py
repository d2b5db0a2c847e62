"""SQLite has one write lock, and an import in another lane holds it for as long as it takes."""

from collections.abc import Callable
from typing import TypeVar

from django.db import OperationalError, connection

from apps.core.commands.transactions import LOCK_TIMEOUTS
from apps.core.errors import BusinessError

T = TypeVar("T")
# Each waits half a minute for the lock.
ATTEMPTS = 60


def patiently(write: Callable[[], T]) -> T:
    can_repeat = connection.vendor == "sqlite" and not connection.in_atomic_block
    for _attempt in range(ATTEMPTS - 1 if can_repeat else 0):
        try:
            return write()
        except OperationalError as error:
            if error.args[0] not in LOCK_TIMEOUTS:
                raise
        except BusinessError as error:
            if error.code != "BUSY":
                raise
    return write()
