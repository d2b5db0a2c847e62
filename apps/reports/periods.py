from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.db.models import QuerySet

from apps.core import clock
from apps.payments.models import BEIJING


class Period(NamedTuple):
    """Beijing days, without `end`."""

    start: date
    end: date

    def bounds(self, rows: QuerySet, column: str) -> tuple[date, date]:
        if rows.model._meta.get_field(column).get_internal_type() == "DateField":
            return self.start, self.end
        return datetime.combine(self.start, time(), BEIJING), datetime.combine(self.end, time(), BEIJING)

    def within(self, rows: QuerySet, column: str) -> QuerySet:
        start, end = self.bounds(rows, column)
        return rows.filter(**{f"{column}__gte": start, f"{column}__lt": end})


def last_months(count: int) -> list[Period]:
    """The last is the present one."""
    first = clock.now().astimezone(BEIJING).date().replace(day=1)
    starts = [(first + timedelta(days=15 + 30 * back)).replace(day=1) for back in range(1 - count, 2)]
    return [Period(*pair) for pair in pairwise(starts)]
