"""The allocation screen: the assets that an order could get, with what each carries over time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import pairwise
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.core import clock, display
from apps.core.commands.forms import like
from apps.core.scopes.filter import scoped
from apps.farm.rights import capacity
from apps.farm.rights.capacity import Candidate, Period
from apps.farm.rights.models import Allocation, Right

ROWS_PER_PAGE = 30
MAX_TICKS = 9


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=100)
    start = like(
        Allocation, "start_at", label=_("Term starts at"), required=False, help_text=_("Empty: at the earliest.")
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for field in self.fields.values():
            field.widget.attrs["form"] = "filter"  # They stand inside the command's own form.


@dataclass(frozen=True)
class Axis:
    start: datetime
    end: datetime

    def at(self, moment: datetime) -> float:
        """In percent of the width."""
        return 100 * (min(max(moment, self.start), self.end) - self.start) / (self.end - self.start)

    def span(self, start: datetime, end: datetime) -> str:
        return f"left:{self.at(start):.2f}%;width:{self.at(end) - self.at(start):.2f}%"

    def ticks(self) -> list[tuple[str, str]]:
        month = timezone.localtime(self.start).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        months = []
        while (month := (month + timedelta(days=32)).replace(day=1)) < self.end:
            months.append((f"left:{self.at(month):.2f}%", f"{month:%Y-%m}"))
        return months[:: len(months) // MAX_TICKS + 1]


def _blocks(spot: Candidate, axis: Axis, describe: Any) -> Iterator[dict[str, Any]]:
    """One for each stretch of time in which the same leases run, as high as the part that they take."""
    edges = sorted({edge for row in spot.allocations for edge in (row.start_at, row.end_at)})
    for start, end in pairwise(edges):
        running = [row for row in spot.allocations if row.start_at <= start < row.end_at]
        if running and start < axis.end and end > axis.start:
            used = sum((row.size for row in running), Fraction(0))
            part = 1 if any(row.is_exclusive for row in running) else used / spot.asset.capacity
            yield {
                "style": f"{axis.span(start, end)};height:{float(part) * 100:.1f}%",
                "reserved": any(row.status == Allocation.Status.RESERVED for row in running),
                "title": f"{display.moment(start)} – {display.moment(end)}: {describe(used)}",
            }


def _axis(period: Period, now: datetime) -> Axis:
    start, end = period
    return Axis(min(start, now) - (end - start) / 10, end + (end - start) / 2)


def board(request: HttpRequest, right: Right, describe: Any) -> dict[str, Any]:
    """`describe(size)` words a size. Assets that fit come first, the tightest fit at the top."""
    now, model = clock.now(), right.allocation_model()
    filters = FilterForm(request.GET)
    filters.is_valid()
    chosen_start = None if right.current_allocation_id else filters.cleaned_data.get("start")
    period = capacity.period_to_allocate(right, now, chosen_start)
    assets = scoped(request.user, capacity.usable_assets(model, right.rule_snapshot, period[1]))
    if right.current_allocation:
        del filters.fields["start"]
        assets = assets.exclude(pk=right.current_allocation.asset.pk)
    searcher = display.registered_admin(request, assets.model)
    assets = searcher.get_search_results(request, assets, filters.cleaned_data.get("q", ""))[0]
    spots = capacity.survey(assets, right.rule_snapshot, period, now)
    spots = sorted((spot for spot in spots if model.BY_PERIOD or spot.fits), key=lambda s: (not s.fits, s.room))
    page = Paginator(spots, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    axis = _axis(period, now) if model.BY_PERIOD and period[0] < period[1] else None
    rows = [
        {
            "asset": spot.asset,
            "place": spot.asset.zone if model.BY_PERIOD else spot.asset.enclosure,
            "fits": spot.fits,
            "capacity": describe(spot.asset.capacity),
            "room": describe(max(spot.room, 0)),
            "blocks": list(_blocks(spot, axis, describe)) if axis else [],
        }
        for spot in page
    ]
    return {
        "filters": filters,
        "start_at": f"{timezone.localtime(chosen_start):%Y-%m-%dT%H:%M}" if chosen_start else "",
        "period": period,
        "rows": rows,
        "page": page,
        "sort": assets.model._meta.verbose_name,
        "wanted": axis and axis.span(*period),
        "ticks": axis and axis.ticks(),
    }
