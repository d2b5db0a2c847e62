from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.shipping.shipments import refund_freight, refundable_freight
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.orders.commands.refund_review import REVIEW


@command(
    "CW_PRIMARY_FREIGHT_REFUND",
    label=_("Also refund the freight"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("For refunded goods that had already been shipped. The whole freight goes back, the way that it came."),
    when=lambda purchase: purchase.primary_refund_qty > 0 and refundable_freight(purchase).exists(),
    parents=("order",),
)
def refund_freight_too(ctx: Context, purchase: Purchase, *, reason: str) -> None:
    refund_freight(ctx, purchase)
