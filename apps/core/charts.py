"""Small charts, drawn on the server as SVG. Pointing at a dot or a bar shows its value."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from apps.core.display import moment

Number = int | Decimal
Format = Callable[[Any], str]

WIDTH, HEIGHT = 760, 240
LEFT, RIGHT, TOP, BOTTOM = 70, 735, 24, 212
MOST_LABELS = 12
MOST_DOTS = 60


def plain(value: Number) -> str:
    """Without needless zeros, and without the specks that SQLite's sums have."""
    return f"{round(Decimal(value), 6).normalize():,f}"


def round_levels(values: Sequence[Number]) -> list[Number]:
    """A few round numbers that span the values, and zero."""
    low, high = min([0, *values]), max([0, *values])
    rough = max(Decimal(high - low) / 4, Decimal(1))
    power = 10 ** rough.adjusted()
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * count for count in range(math.floor(low / step), max(math.ceil(high / step), int(not low)) + 1)]


@dataclass
class _Frame:
    title: Any
    levels: Sequence[Number]
    show: Format

    def y(self, value: Number) -> int:
        low, high = min(self.levels), max(self.levels)
        return round(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low))

    def draw(self, **shapes: Any) -> str:
        grid = [(self.y(level), self.show(level)) for level in self.levels]
        box = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM}
        return render_to_string("core/chart.html", {"title": self.title, "grid": grid, **box, **shapes})


def line_chart(
    title: Any,
    points: Sequence[tuple[datetime, Number]],
    *,
    step: bool = False,
    levels: Sequence[Number] = (),
    marks: Sequence[tuple[datetime, Any]] = (),
    show: Format = plain,
) -> str:
    """At least one point, in order of time. With `step` a value holds until the next. `marks` name moments."""
    frame = _Frame(title, levels or round_levels([value for _at, value in points]), show)
    moments = [at for at, _value in (*points, *marks)]
    start, span = min(moments), max(max(moments) - min(moments), timedelta(days=1))

    def x(at: datetime) -> int:
        return round(LEFT + (RIGHT - LEFT) * ((at - start) / span))

    dots = [(x(at), frame.y(value), f"{moment(at)}: {show(value)}") for at, value in points]
    segment = "H{} V{}" if step else "L{} {}"
    days = [start + timedelta(days=day) for day in range(0, span.days + 1, span.days // 7 + 1)]
    return frame.draw(
        path=" ".join(["M{} {}".format(*dots[0]), *(segment.format(*dot) for dot in dots[1:])]),
        dots=dots if len(dots) <= MOST_DOTS else (),
        marks=[(x(at), label, moment(at)) for at, label in marks],
        labels=[(x(day), f"{timezone.localtime(day):%m-%d}") for day in days],
    )


def bar_chart(title: Any, bars: Sequence[tuple[Any, Number]], *, show: Format = plain) -> str:
    """At least one bar, each a label and a value. Of many labels only some are written."""
    frame = _Frame(title, round_levels([value for _label, value in bars]), show)
    slot = (RIGHT - LEFT) / len(bars)
    width = max(1, round(min(slot * 0.7, 48)))
    shapes, labels = [], []
    for position, (label, value) in enumerate(bars):
        middle = round(LEFT + slot * (position + 0.5))
        top, foot = sorted((frame.y(value), frame.y(0)))
        shapes.append((middle - width // 2, top, width, foot - top, f"{label}: {show(value)}", value < 0))
        labels.append((middle, label))
    return frame.draw(bars=shapes, labels=labels[:: math.ceil(len(bars) / MOST_LABELS)])
