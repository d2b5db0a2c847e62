from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.fulfillment.models import FreightOrder, Fulfillment, Package
from apps.fulfillment.shippers import SHIP
from apps.fulfillment.sources import source_of
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff
from apps.notifications.registry import Audience
from apps.payments.models import Refund

Payload = dict[str, Any]
Status = Fulfillment.Status


def _letter(fulfillment: Fulfillment, occasion: object = "", to: int | None = None, **values: object) -> Letter:
    usual = {
        "fulfillment_no": fulfillment.fulfillment_no,
        "goods": fulfillment.goods_name,
        "quantity": fulfillment.measure_for_buyer(fulfillment.waiting_qty),
        "deadline": fulfillment.address_due_at,
    }
    return Letter(to or fulfillment.user_id, fulfillment, {**usual, **values}, str(occasion))


@notice(
    "fulfillment.opened",
    Audience.BUYER,
    _("Where should we send your goods?"),
    _("{quantity} of {goods} are ready for you. Please confirm the address before {deadline}."),
)
def opened(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    if fulfillment.status == Status.AWAITING_ADDRESS:
        yield _letter(fulfillment)


@notice(
    "fulfillment.address_due",
    Audience.BUYER,
    _("We still need your address"),
    _("{quantity} of {goods} cannot be sent until you confirm the address."),
    on="fulfillment.reminded",
)
def address_due(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    if fulfillment.status == Status.AWAITING_ADDRESS:
        yield _letter(fulfillment, payload["occasion"])


@notice(
    "fulfillment.freight_due",
    Audience.BUYER,
    _("Your freight is still unpaid"),
    _("{quantity} of {goods} cannot be sent until you pay the freight."),
    on="fulfillment.reminded",
)
def freight_due(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    if fulfillment.status == Status.AWAITING_FREIGHT:
        yield _letter(fulfillment, payload["occasion"])


@notice(
    "fulfillment.address_corrected",
    Audience.BUYER,
    _("Your delivery address was changed"),
    _("Customer service changed the address for {goods} to {address}."),
)
def address_corrected(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    yield _letter(fulfillment, payload["address_version"], address=fulfillment.receiver_address)


@notice(
    "fulfillment.ready",
    Audience.MERCHANT,
    _("A parcel to send"),
    _("{quantity} of {goods} wait to be sent, as fulfillment {fulfillment_no}."),
)
def ready(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    """The platform's own staff work from the dispatch desk, where a harvest arrives by the thousand."""
    is_new_order = source_of(fulfillment).is_part_of_order and fulfillment.sequence_no == 1 and not payload
    if fulfillment.merchant and fulfillment.status in Fulfillment.TO_SHIP and not is_new_order:
        for user_id in merchant_staff(fulfillment.merchant, SHIP, fulfillment):
            yield _letter(fulfillment, payload.get("occasion", ""), user_id)


@notice(
    "package.shipped",
    Audience.BUYER,
    _("Your parcel is on its way"),
    _("{quantity} of {goods} were sent with {carrier}, tracking number {tracking_no}."),
)
def shipped(ctx: Context, package: Package, payload: Payload) -> Letters:
    if source_of(package.fulfillment).is_part_of_order and not payload.get("corrected"):
        return
    sent = {"carrier": package.carrier, "tracking_no": package.tracking_no}
    occasion = f"{package.carrier_code}:{package.tracking_no}"
    yield _letter(
        package.fulfillment, occasion, None, quantity=package.fulfillment.measure_for_buyer(package.quantity), **sent
    )


@notice(
    "fulfillment.receipt_due",
    Audience.BUYER,
    _("Has your parcel arrived?"),
    _("Receipt of {goods} confirms itself at {deadline}. If the parcel has not come, please tell us before then."),
)
def receipt_due(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    if fulfillment.receive_due_at and ctx.now < fulfillment.receive_due_at:
        yield _letter(fulfillment, payload["occasion"], deadline=fulfillment.receive_due_at)


@notice(
    "package.returned",
    Audience.BUYER,
    _("Your parcel came back to us"),
    _("The parcel {tracking_no} with {goods} came back to us. We will send the goods again or refund them."),
)
def returned(ctx: Context, package: Package, payload: Payload) -> Letters:
    if not package.is_lost and (package.fulfillment.waiting_qty or package.fulfillment.cancelled_qty):
        yield _letter(package.fulfillment, package.pk, tracking_no=package.tracking_no)


@notice(
    "package.lost",
    Audience.BUYER,
    _("Your parcel was lost or spoiled"),
    _("The parcel {tracking_no} with {goods} was lost or spoiled. We will make up for it, and refund its freight."),
    on="package.returned",
)
def lost(ctx: Context, package: Package, payload: Payload) -> Letters:
    if package.is_lost:
        yield _letter(package.fulfillment, package.pk, tracking_no=package.tracking_no)


@notice(
    "fulfillment.cancelled",
    Audience.BUYER,
    _("A delivery was cancelled"),
    _("The delivery {fulfillment_no} of {goods} was cancelled before it was sent."),
)
def cancelled(ctx: Context, fulfillment: Fulfillment, payload: Payload) -> Letters:
    if not source_of(fulfillment).is_part_of_order:
        yield _letter(fulfillment)


@notice(
    "freight.refunded",
    Audience.BUYER,
    _("Your freight was refunded"),
    _("The ¥{amount} that you paid for freight order {order_no} went back the way that it came."),
)
def freight_refunded(ctx: Context, order: FreightOrder, payload: Payload) -> Letters:
    if any(refund.was_diverted for refund in Refund.objects.filter(pk=payload.get("refund_id", 0))):
        return
    values = {"amount": Decimal(payload.get("amount", order.refund_amount)), "order_no": order.freight_order_no}
    yield Letter(order.user_id, order, values, str(payload.get("refund_id", "")))
