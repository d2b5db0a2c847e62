from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.supply.models import Inspection, Supply
from apps.core.commands import Context
from apps.notifications.posting import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff, platform_staff
from apps.notifications.registry import Audience


def _letters(ctx: Context, user_ids: list[int], supply: Supply, **values: object) -> Letters:
    # A supply can be submitted, rejected and inspected more than once.
    for user_id in user_ids:
        yield Letter(user_id, supply, {"supply_no": supply.supply_no, "goods": supply.goods, **values}, ctx.trace_id)


def _to_the_supplier(ctx: Context, supply: Supply, **values: object) -> Letters:
    return _letters(ctx, merchant_staff(supply.product.merchant, "supply.apply_supply", supply), supply, **values)


@notice(
    "supply.submitted",
    Audience.STAFF,
    _("A supply awaits audit"),
    _("{merchant} offers {quantity} of {goods} in supply {supply_no}."),
)
def submitted(ctx: Context, supply: Supply, payload: dict[str, Any]) -> Letters:
    auditors = platform_staff("supply.audit_supply", supply)
    return _letters(ctx, auditors, supply, merchant=supply.product.merchant, quantity=supply.proposed_qty)


@notice(
    "supply.approved",
    Audience.MERCHANT,
    _("Supply approved"),
    _("Supply {supply_no} was approved: {quantity} of {goods}, for {warehouse}."),
)
def approved(ctx: Context, supply: Supply, payload: dict[str, Any]) -> Letters:
    return _to_the_supplier(ctx, supply, quantity=supply.approved_qty, warehouse=supply.warehouse)


@notice(
    "supply.rejected",
    Audience.MERCHANT,
    _("Supply rejected"),
    _("Supply {supply_no} of {goods} was rejected: {reason}"),
)
def rejected(ctx: Context, supply: Supply, payload: dict[str, Any]) -> Letters:
    return _to_the_supplier(ctx, supply, reason=supply.audit_remark)


@notice(
    "supply.inspected",
    Audience.MERCHANT,
    _("Your supply was inspected"),
    _("Supply {supply_no} of {goods}: {accepted} accepted, {refused} refused, {pending} undecided, {short} short."),
)
def inspected(ctx: Context, supply: Supply, payload: dict[str, Any]) -> Letters:
    verdict = Inspection.objects.get(pk=payload["inspection_id"])
    return _to_the_supplier(
        ctx,
        supply,
        accepted=verdict.accepted_qty,
        refused=verdict.rejected_qty,
        pending=verdict.pending_inspection_qty,
        short=verdict.shortage_qty,
    )
