"""Quoting, issuing and closing freight orders. A subject has at most one that is unpaid."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from apps.catalog.freight import FreightQuote
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.types import snapshots
from apps.fulfillment import addresses
from apps.fulfillment.freight.purposes import purpose_of
from apps.fulfillment.freight.statuses import CLOSE_STATUS
from apps.fulfillment.models import FreightOrder
from apps.orders.models import Address
from apps.payments.paying import abandon_payments

Status = FreightOrder.Status
MAX_PER_HOUR = 10


@dataclass(frozen=True)
class Quote:
    address: Address
    # What is charged for: always a quantity, and a weight or volume where there is one.
    basis: dict[str, Any]
    freight: FreightQuote

    @property
    def freight_amount(self) -> Decimal:
        return self.freight.fee

    @property
    def quote_hash(self) -> str:
        return snapshots.digest([addresses.describe(self.address), self.basis, self.freight.snapshot])

    def require_same(self, seen_hash: str) -> None:
        if seen_hash and seen_hash != self.quote_hash:
            message = _("The freight or the address changed after the quote. The freight is now %(amount)s.")
            raise BusinessError("QUOTE_CHANGED", message % {"amount": self.freight_amount})

    def columns(self, ctx: Context) -> dict[str, Any]:
        charge: dict[str, Any] = next(iter(self.freight.snapshot["templates"]), {})
        seal = {"source_version": charge.get("template_version", 1), "now": ctx.now}
        return {
            "address_snapshot": addresses.seal(self.address, ctx.now),
            "freight_template_id": charge.get("template_id"),
            "freight_rule_snapshot": snapshots.freeze(self.freight.snapshot, **seal),
            "charge_basis_snapshot": snapshots.freeze({**self.basis, "region": self.address.district_code}, **seal),
            "quote_hash": self.quote_hash,
            "freight_amount": self.freight_amount,
        }


def cancel_unpaid(ctx: Context, subject: Any) -> None:
    """The `lock_first` of a command that replaces a subject's freight order."""
    for order in ctx.lock(subject.freight_orders.filter(status=Status.UNPAID)):
        end(ctx, order)


def issue(ctx: Context, subject: Any, order: FreightOrder) -> None:
    """Save a new freight order as its locked subject's current one. Zero freight is confirmed at once."""
    if subject.freight_orders.filter(status=Status.UNPAID).exists():
        raise errors.version_conflict()  # Another request issued one after `cancel_unpaid` had looked.
    purpose = purpose_of(order)
    order.quote_version, order.expired_at = subject.freight_orders.count() + 1, purpose.expiry(ctx, order)
    order.save()
    require_moderation(ctx, subject)
    purpose.set_current_order(ctx, subject, order)
    if not order.freight_amount:
        order.pay_status = FreightOrder.PayStatus.FREE
        purpose.confirmed(ctx, order, subject)
        order.confirm(ctx)


def require_moderation(ctx: Context, subject: Any) -> None:
    if subject.freight_orders.filter(created_at__gt=ctx.now - timedelta(hours=1)).count() > MAX_PER_HOUR:
        message = _("At most %(limit)s freight orders an hour can be made for the same goods. Try again later.")
        raise BusinessError("TOO_MANY_FREIGHT_ORDERS", message % {"limit": MAX_PER_HOUR}, status=429)


def end(ctx: Context, order: FreightOrder) -> None:
    """Cancel or expire a locked, unpaid order, and have its payment closed at the provider."""
    abandon_payments(ctx, order.purpose, order.pk)
    if order.payment:
        order.pay_status = FreightOrder.PayStatus.UNPAID
        order.close_status = CLOSE_STATUS[order.payment.status]
    order.cancelled_at = ctx.now
    order.expire(ctx) if ctx.now >= order.expired_at else order.cancel(ctx)


def close(ctx: Context, order: FreightOrder) -> None:
    end(ctx, order)
    purpose = purpose_of(order)
    purpose.unset_current_order(ctx, purpose.lock_subject(ctx, order), order)
