"""What differs between the freight of a flash purchase and of a harvest. Everything else is written once."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from apps.core.commands import Context
from apps.payments.models import Refund


@dataclass(frozen=True)
class FreightKind:
    """Each function gets a locked freight order. Its subject is the purchase or fulfillment that it is for."""

    # Locks the subject's order, then the subject.
    lock_subject: Callable[[Context, Any], Any]
    # Raises a BusinessError if the subject is no longer as it was quoted.
    require_wanted: Callable[[Context, Any, Any], None]
    expiry: Callable[[Context, Any], datetime]
    # Takes the subject first. Makes an unpaid freight order, or none, its current one, and stores it.
    point: Callable[[Context, Any, Any], None]
    confirmed: Callable[[Context, Any, Any], None]
    # The row that asks for a refund of the freight, if there is one, and its reason.
    refund_origin: Callable[[Any], tuple[Any, str] | None]
    refund_moved: Callable[[Context, Any, Any, Refund], None] | None = None


# By payment purpose.
KINDS: dict[str, FreightKind] = {}
