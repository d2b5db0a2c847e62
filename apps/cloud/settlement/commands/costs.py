"""What a batch costs the platform. It is for the platform's own analysis: settlement never reads it."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.settlement.models import OperatingCost
from apps.core.commands import Context, command
from apps.core.commands.figures import says
from apps.core.commands.forms import CommandForm, ReasonForm, like, remark_field
from apps.core.invariants import totals
from apps.core.types import snapshots
from apps.core.types.money import ZERO, require_money

RECORD = "settlement.record_cost"


class CostForm(CommandForm):
    cost_type = like(OperatingCost, "cost_type")
    amount = like(OperatingCost, "amount")
    remark = remark_field(_("What it was for"), required=True)


@command(
    "CW_COST_RECORD",
    label=_("Record an operating cost"),
    perm=RECORD,
    form=CostForm,
    hint=_("The platform bears it. It never lowers what holders or the merchant are paid."),
    domain="finance",
)
def record_cost(ctx: Context, batch: Batch, *, cost_type: str, amount: Decimal, remark: str) -> OperatingCost:
    return _book(ctx, batch, cost_type=cost_type, amount=require_money(amount), remark=remark)


@command(
    "CW_COST_REVERSE",
    label=_("Reverse this entry"),
    perm=RECORD,
    form=ReasonForm,
    hint=_("The entry stays, and an opposite one cancels it."),
    when=lambda cost: cost.amount > 0 and not OperatingCost.objects.filter(reverses=cost).exists(),
    parents=("batch",),
    danger=True,
    figures=says(_("The batch's costs go down by ¥%(amount)s.")),
)
def reverse_cost(ctx: Context, cost: OperatingCost, *, reason: str) -> OperatingCost:
    return _book(ctx, cost.batch, cost_type=cost.cost_type, amount=-cost.amount, remark=reason, reverses=cost)


def _book(ctx: Context, batch: Batch, **entry: Any) -> OperatingCost:
    cost = OperatingCost.objects.create(batch=batch, created_by=ctx.user, **entry)
    by_type = totals(batch.operating_costs.all(), "amount", "cost_type")
    batch.platform_operating_cost_amount = require_money(sum(by_type.values(), ZERO), allow_zero=True)
    batch.platform_cost_snapshot = snapshots.freeze(by_type, source_version=batch.version, now=ctx.now)
    batch.store(ctx)
    return cost
