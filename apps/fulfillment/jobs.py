from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.background.jobs import job
from apps.core.background.marks import keeps_marks, marked
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze, frozen_ids
from apps.fulfillment import commands
from apps.fulfillment.commands.packages import past_after_sales
from apps.fulfillment.commands.reminders import to_remind
from apps.fulfillment.losses.queries import with_freight_unsent
from apps.fulfillment.models import Fulfillment, OutputFreightOrder, Package
from apps.fulfillment.models.freight import FREIGHT_TO_REFUND
from apps.orders.models import RefundStatus

MINUTE = timedelta(minutes=1)
Status, PayStatus = Fulfillment.Status, OutputFreightOrder.PayStatus

job("fulfillment.remind", commands.remind_buyers, every=MINUTE, in_sets=True)(to_remind)
job("fulfillment.complete", commands.complete_fulfillments, every=MINUTE, in_sets=True)(past_after_sales)


def confirm_receipt(ctx: Context, package: Package) -> None:
    """Unless it has changed since it was found due, as when the carrier has just reported trouble."""
    try:
        commands.receive_package(replace(ctx, expected_version=package.version), package)
    except BusinessError as error:
        if error.code != "VERSION_CONFLICT":
            raise


@job("fulfillment.confirm_receipt", confirm_receipt, label=_("Confirm receipt of parcels"), every=MINUTE)
def unconfirmed_packages(now: datetime) -> QuerySet:
    """Not while a refund request or a freeze says that something may be wrong with the parcel.

    One that the carrier still has is not due, because tracking takes its deadline away.
    """
    due = Package.objects.filter(status=Package.Status.SHIPPED, receive_due_at__lte=now)
    frozen = frozen_ids(Fulfillment, Freeze.Flag.SHIPPING)
    return due.exclude(fulfillment__order__refund_status=RefundStatus.OPEN).exclude(fulfillment__in=frozen)


@job("fulfillment.close_freight", commands.close_output_freight)
def unpayable_freight(now: datetime) -> QuerySet:
    unpaid = OutputFreightOrder.objects.filter(status=OutputFreightOrder.Status.UNPAID)
    return unpaid.filter(Q(expired_at__lte=now) | ~Q(fulfillment__status=Status.AWAITING_FREIGHT))


@job("fulfillment.refund_freight", commands.refund_output_freight)
def freight_of_cancelled(now: datetime) -> QuerySet:
    orders = OutputFreightOrder.objects.filter(fulfillment__in=marked(FREIGHT_TO_REFUND, now))
    return orders.filter(fulfillment__status=Status.CANCELLED, pay_status=PayStatus.PAID)


@keeps_marks(FREIGHT_TO_REFUND)
def with_freight_to_refund(ids: list[int]) -> Iterator[int]:
    """An order counts as paid again once the refund of a part has arrived."""
    cancelled = OutputFreightOrder.objects.filter(fulfillment__in=ids, fulfillment__status=Status.CANCELLED)
    yield from cancelled.filter(pay_status__in=(PayStatus.PAID, PayStatus.REFUNDING)).values_list(
        "fulfillment", flat=True
    )
    yield from with_freight_unsent().filter(package__fulfillment__in=ids).values_list("package__fulfillment", flat=True)
