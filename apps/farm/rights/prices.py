"""Produce has no cost price to compare with, so a price is questioned when it is far below what others have been."""

from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.commands.prices import LOWEST_SHARE
from apps.core.commands import Context
from apps.core.display import money
from apps.core.history.audit import earlier_values
from apps.core.scopes.domains import Domain
from apps.core.types.quantities import show_quantity
from apps.farm.rights.kinds import right_models
from apps.farm.rights.models import Plan


def _best_rate(plan: Plan) -> Decimal:
    """The most that it has ever asked for a unit of delivery, so that many small cuts count as one."""
    prices, quantities = (
        [getattr(plan, name), *map(Decimal, earlier_values(plan, name))] for name in ("price", "promised_qty")
    )
    return max(prices) / min(quantities)


def question_plan(ctx: Context, plan: Plan) -> None:
    offered = type(plan)._default_manager.filter(promised_unit=plan.promised_unit).exclude(status=Plan.Status.DRAFT)
    usual = max(map(_best_rate, offered), default=0) * plan.promised_qty
    if plan.price < usual * LOWEST_SHARE:
        concern = _(
            "“%(plan)s” would give %(quantity)s for %(price)s. Other plans have asked up to %(usual)s for as much."
        )
        quantity = show_quantity(plan.promised_qty, plan.promised_unit)
        ctx.ask_second_person(
            Domain.AGRICULTURE, concern, plan=plan, quantity=quantity, price=money(plan.price), usual=money(usual)
        )


def plan_stays_no_gift(ctx: Context, plan: Plan, stored: Plan | None) -> None:
    if (
        stored
        and stored.status != Plan.Status.DRAFT
        and plan.changes().keys() & {"price", "promised_qty", "promised_unit"}
    ):
        question_plan(ctx, plan)


def question_surplus(ctx: Context, goods: object, quantity: Decimal, unit: str, price: Decimal) -> None:
    """Against the least that a tenant or adopter pays for as much, without the service."""
    rates = [
        base / promised
        for model in right_models().values()
        for base, promised in model._default_manager.filter(promised_unit=unit, order__paid_at__isnull=False)
        .values_list("delivery_refund_base_amount", "promised_qty")
        .distinct()
    ]
    usual = min(rates, default=0) * quantity
    if price < usual * LOWEST_SHARE:
        concern = _(
            "%(quantity)s of the harvest would sell as %(goods)s for %(price)s."
            " Tenants and adopters pay at least %(usual)s."
        )
        amounts = {"price": money(price), "usual": money(usual)}
        ctx.ask_second_person(
            Domain.AGRICULTURE, concern, quantity=show_quantity(quantity, unit), goods=goods, **amounts
        )
