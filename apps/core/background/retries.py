"""When failed work is tried again, and when it goes to a person instead."""

from datetime import datetime, timedelta
from typing import Any

MAX_ATTEMPTS = 10
WORKER_DIED = "Its worker died or stalled again and again."


def retry_delay(attempts: int) -> timedelta:
    """Twice as long after each attempt, up to an hour."""
    return timedelta(seconds=min(10 * 2 ** min(attempts, 10), 3600))


def after_failure(retry_count: int, now: datetime, error: str, *, retry_as: str | None) -> dict[str, Any]:
    """A row's columns after one more failure: `retry_as` while attempts are left, else failed. None gives up now."""
    attempts = retry_count + 1
    again = retry_as and attempts < MAX_ATTEMPTS
    return {
        "status": retry_as if again else "failed",
        "retry_count": attempts,
        "next_retry_at": now + retry_delay(attempts) if again else None,
        "last_error": error,
    }
