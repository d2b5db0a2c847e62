"""When debts fall due."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, Sum
from django.utils.translation import gettext as _

from apps.core.types.money import ZERO, round_money
from apps.reports.owed.debts import NOW, ON_DEMAND, Debt
from apps.reports.periods import DAY, Period

WEEKS = 8


class Slot(NamedTuple):
    code: str
    label: str
    # Of a row's `due_at`. Empty for the debts whose `due` is the slot's code.
    condition: Q | None = None


def slots(periods: Sequence[tuple[Period, str]]) -> list[Slot]:
    """The first period also takes what should have been paid before it."""
    dated: list[Slot] = []
    for period, label in periods:
        start, end = period.moments
        dated.append(Slot(str(period.start), label, Q(due_at__lt=end) & (Q(due_at__gte=start) if dated else Q())))
    return [
        Slot(NOW, _("Due now")),
        *dated,
        Slot("later", _("Later dates"), Q(due_at__gte=end)),
        Slot("undated", _("No date yet"), Q(due_at=None)),
        Slot(ON_DEMAND, _("Can be asked for at any time")),
    ]


def weeks(today: date) -> list[Slot]:
    monday = today - DAY * today.weekday()
    periods = [Period(monday + DAY * 7 * week, monday + DAY * 7 * (week + 1)) for week in range(WEEKS)]
    return slots([(period, f"{period.start:%m-%d} – {period.last:%m-%d}") for period in periods])


def rows_in(debt: Debt, slot: Slot) -> QuerySet:
    if isinstance(debt.due, str) or slot.condition is None:
        return debt.rows if debt.due == slot.code else debt.rows.none()
    return debt.rows.alias(due_at=debt.due).filter(slot.condition)


def spread(debt: Debt, over: Sequence[Slot]) -> dict[str, Decimal]:
    """By the slots' codes, without those that have nothing."""
    if isinstance(debt.due, str):
        sums: dict[str, Any] = {debt.due: debt.total}
    else:
        dated = [slot for slot in over if slot.condition is not None]
        parts = {f"part{place}": Sum("figure", filter=slot.condition) for place, slot in enumerate(dated)}
        found = debt.rows.annotate(due_at=debt.due).aggregate(**parts)
        sums = {slot.code: round_money(found[part] or ZERO) for slot, part in zip(dated, parts, strict=True)}
    return {code: amount for code, amount in sums.items() if amount}
