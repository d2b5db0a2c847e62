"""The one place where a right's quantities change."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import TypeVar

from django.utils.translation import gettext as _

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import bulk, store_all
from apps.core.types.quantities import show_quantity
from apps.farm.rights.models import Right

R = TypeVar("R", bound=Right)


class QuantityState(StrEnum):
    """Where a promised quantity stands. Each value is the right's column that counts it."""

    REMAINING = "remaining_qty"
    ON_THE_WAY = "on_the_way_qty"
    DELIVERED = "delivered_qty"
    REFUNDED = "refunded_unfulfilled_qty"


def lock_rights(ctx: Context, model: type[R], ids: Iterable[int]) -> list[R]:
    """In id order. To lock both kinds, take land first."""
    return [row for chunk in bulk.chunks(sorted(ids)) for row in ctx.lock(model._default_manager.filter(pk__in=chunk))]


def move(ctx: Context, quantities: Mapping[R, Decimal], source: QuantityState, target: QuantityState) -> None:
    """Move each locked right's quantity, in its `promised_unit`, and store the rights in sets."""
    for right, quantity in quantities.items():
        held = right.refund_pending_qty if source == QuantityState.REMAINING else 0
        available = getattr(right, source) - held
        if not 0 <= quantity <= available:
            message = _("%(right)s has only %(available)s of entitlement for this.")
            values = {"right": right, "available": show_quantity(available, right.promised_unit)}
            raise BusinessError("ENTITLEMENT_EXCEEDED", message % values)
        setattr(right, source, getattr(right, source) - quantity)
        setattr(right, target, getattr(right, target) + quantity)
    for model in {type(right) for right in quantities}:
        _store(ctx, [right for right in quantities if type(right) is model])


def _store(ctx: Context, rights: Sequence[Right]) -> None:
    """Goods that come back after completion open the right again."""
    reopened = [right for right in rights if right.completed_at and (right.remaining_qty or right.on_the_way_qty)]
    for right in reopened:
        right.completed_at = None
    Right.reopen.take_all(ctx, [right for right in reopened if right.status in Right.reopen.sources])
    store_all(ctx, rights)
