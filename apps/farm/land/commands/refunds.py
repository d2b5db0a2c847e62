from decimal import Decimal

from apps.core.commands import BUYER, Context, command
from apps.farm.land.models import LandOrder
from apps.farm.rights.commands import refunds as shared

REFUND = "land.refund_landorder"


# The API's schema names a request after its command's function, so the buyer's commands have functions of their own.
def land_cancel_right(ctx: Context, right: LandOrder, *, reason: str) -> None:
    shared.cancel_right(ctx, right, reason=reason)


def land_give_up_entitlement(ctx: Context, right: LandOrder, *, quantity: Decimal, reason: str) -> None:
    shared.give_up_entitlement(ctx, right, quantity=quantity, reason=reason)


def land_end_service_early(ctx: Context, right: LandOrder, *, reason: str) -> None:
    shared.end_service_early(ctx, right, reason=reason)


cancel = command("LAND_ORDER_CANCEL", perm=BUYER, **shared.CANCEL)(land_cancel_right)
cancel_for_buyer = command("LAND_ORDER_CANCEL_STAFF", perm=REFUND, target=LandOrder, **shared.CANCEL_BY_STAFF)(
    shared.cancel_right
)

give_up = command("LAND_ORDER_GIVE_UP", perm=BUYER, **shared.GIVE_UP)(land_give_up_entitlement)
give_up_for_buyer = command("LAND_ORDER_GIVE_UP_STAFF", perm=REFUND, target=LandOrder, **shared.GIVE_UP_BY_STAFF)(
    shared.give_up_entitlement
)

end_early = command("LAND_ORDER_END_EARLY", perm=BUYER, **shared.END_EARLY)(land_end_service_early)
end_early_for_buyer = command("LAND_ORDER_END_EARLY_STAFF", perm=REFUND, target=LandOrder, **shared.END_EARLY_BY_STAFF)(
    shared.end_service_early
)
