from django.utils.translation import gettext_lazy as _

from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.fulfillment.freight import orders, paying
from apps.fulfillment.models import FreightOrder, OutputFreightOrder
from apps.payments.forms import PayForm
from apps.payments.models import Method

PAY_HINT = _("By balance it is paid at once; otherwise launch the payment. Changing the method gives a new order.")


@command(
    "OUTPUT_FREIGHT_PAY",
    label=_("Pay the freight"),
    perm=BUYER,
    form=PayForm,
    hint=PAY_HINT,
    states=FreightOrder.confirm.sources,
)
def pay_output_freight(ctx: Context, order: OutputFreightOrder, *, method: str = Method.BALANCE) -> OutputFreightOrder:
    return paying.pay(ctx, order, method)


@command(
    "SYS_OUTPUT_FREIGHT_CLOSE", label=_("Close unpaid harvest freight"), perm=SYSTEM, states=FreightOrder.expire.sources
)
def close_output_freight(ctx: Context, order: OutputFreightOrder) -> None:
    orders.close(ctx, order)


@command("SYS_OUTPUT_FREIGHT_FOLLOW", label=_("Refund harvest freight"), perm=SYSTEM)
def refund_output_freight(ctx: Context, order: OutputFreightOrder) -> None:
    paying.request_owed_refund(ctx, order)
