from decimal import Decimal

from apps.core.commands import BUYER, Context, command
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.rights.commands import refunds as shared

REFUND = "adoption.refund_adoptionorder"


# The API's schema names a request after its command's function, so the buyer's commands have functions of their own.
def adoption_cancel_right(ctx: Context, right: AdoptionOrder, *, reason: str) -> None:
    shared.cancel_right(ctx, right, reason=reason)


def adoption_give_up_entitlement(ctx: Context, right: AdoptionOrder, *, quantity: Decimal, reason: str) -> None:
    shared.give_up_entitlement(ctx, right, quantity=quantity, reason=reason)


def adoption_end_service_early(ctx: Context, right: AdoptionOrder, *, reason: str) -> None:
    shared.end_service_early(ctx, right, reason=reason)


cancel = command("ADOPTION_ORDER_CANCEL", perm=BUYER, **shared.CANCEL)(adoption_cancel_right)
cancel_for_buyer = command("ADOPTION_ORDER_CANCEL_STAFF", perm=REFUND, target=AdoptionOrder, **shared.CANCEL_BY_STAFF)(
    shared.cancel_right
)

give_up = command("ADOPTION_ORDER_GIVE_UP", perm=BUYER, **shared.GIVE_UP)(adoption_give_up_entitlement)
give_up_for_buyer = command(
    "ADOPTION_ORDER_GIVE_UP_STAFF", perm=REFUND, target=AdoptionOrder, **shared.GIVE_UP_BY_STAFF
)(shared.give_up_entitlement)

end_early = command("ADOPTION_ORDER_END_EARLY", perm=BUYER, **shared.END_EARLY)(adoption_end_service_early)
end_early_for_buyer = command(
    "ADOPTION_ORDER_END_EARLY_STAFF", perm=REFUND, target=AdoptionOrder, **shared.END_EARLY_BY_STAFF
)(shared.end_service_early)
