from typing import Any

from apps.core.lists.periods import PeriodForm
from apps.reports.periods import ALL_TIME, Period


class DaysForm(PeriodForm):
    """Both days are needed, unless it is `open_ended`."""

    def __init__(self, *args: Any, open_ended: bool = False) -> None:
        super().__init__(*args)
        for name in ("from", "to"):
            self.fields[name].required = not open_ended

    def chosen_period(self) -> Period | None:
        return self.period() if any(self.days()) else None

    def period(self) -> Period:
        first, last = self.days()
        return Period.of_days(first or ALL_TIME.start, last or ALL_TIME.last)
