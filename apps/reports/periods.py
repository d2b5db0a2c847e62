from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.db.models import QuerySet

from apps.core import clock
from apps.payments.models import BEIJING

DAY = timedelta(days=1)


class Period(NamedTuple):
    """Beijing days, without `end`."""

    start: date
    end: date

    @classmethod
    def of_days(cls, first: date, last: date) -> "Period":
        return cls(first, last + DAY)

    @property
    def last(self) -> date:
        return self.end - DAY

    @property
    def moments(self) -> tuple[datetime, datetime]:
        return datetime.combine(self.start, time(), BEIJING), datetime.combine(self.end, time(), BEIJING)

    @property
    def query(self) -> dict[str, date]:
        return {"from": self.start, "to": self.last}

    def before(self) -> "Period":
        """As many months if it is whole months, and otherwise as many days."""
        if self.start.day == self.end.day == 1:
            first, end = (day.year * 12 + day.month - 1 for day in self)
            year, month = divmod(2 * first - end, 12)
            return Period(date(year, month + 1, 1), self.start)
        return Period(self.start - (self.end - self.start), self.start)

    def bounds(self, rows: QuerySet, column: str) -> tuple[date, date]:
        if rows.model._meta.get_field(column).get_internal_type() == "DateField":
            return self.start, self.end
        return self.moments

    def within(self, rows: QuerySet, column: str) -> QuerySet:
        start, end = self.bounds(rows, column)
        return rows.filter(**{f"{column}__gte": start, f"{column}__lt": end})


ALL_TIME = Period(date(2000, 1, 1), date(3000, 1, 1))


def today() -> date:
    return clock.now().astimezone(BEIJING).date()


def month_of(day: date) -> Period:
    first = day.replace(day=1)
    return Period(first, (first + 31 * DAY).replace(day=1))


def last_months(count: int) -> list[Period]:
    """The last is the present one."""
    months = [month_of(today())]
    while len(months) < count:
        months.insert(0, months[0].before())
    return months
