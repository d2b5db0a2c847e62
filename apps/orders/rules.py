"""Pure arithmetic."""

from decimal import Decimal

from apps.core.types.money import round_money


def refunded_part(amount: Decimal, units: int, refunded: int) -> Decimal:
    """What has gone back of `amount` once `refunded` of its `units` are refunded."""
    return round_money(amount * refunded / units)


def next_refund(amount: Decimal, units: int, refunded: int, more: int) -> Decimal:
    """Rounded cumulatively, so that the refunds of all units add up to exactly `amount`."""
    return refunded_part(amount, units, refunded + more) - refunded_part(amount, units, refunded)
