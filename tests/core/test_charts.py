from datetime import UTC, datetime, timedelta
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from apps.core import charts

START = datetime(2026, 3, 1, tzinfo=UTC)


def shapes(svg, tag):
    return list(ElementTree.fromstring(svg).iter(tag))


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        ([0], [0, 1]),
        ([Decimal("0.30")], [0, 1]),
        ([7, 3], [0, 2, 4, 6, 8]),
        ([Decimal("1830.50")], [0, 500, 1000, 1500, 2000]),
        ([-30, 45], [-40, -20, 0, 20, 40, 60]),
        ([-3], [-3, -2, -1, 0]),
    ],
)
def test_levels_are_round_and_span_the_values(values, levels):
    assert charts.round_levels(values) == levels


def test_a_step_holds_its_value_until_the_next_point():
    points = [(START, 0), (START + timedelta(days=1), 50), (START + timedelta(days=5), 100)]
    (step,), (line,) = (shapes(charts.line_chart("Sold", points, levels=[0, 100], step=on), "path") for on in (1, 0))
    assert (step.get("d"), line.get("d")) == ("M70 212 H203 V118 H735 V24", "M70 212 L203 118 L735 24")


def test_a_single_point_can_be_drawn():
    assert len(shapes(charts.line_chart("Sold", [(START, 0)]), "circle")) == 1


def test_a_negative_bar_hangs_below_zero_and_labels_stay_text():
    gain, loss = shapes(charts.bar_chart("Income", [("<b>", 20), ("Feb", -20)]), "rect")
    assert [(bar.get("y"), bar.get("height")) for bar in (gain, loss)] == [("24", "94"), ("118", "94")]
    assert gain.findtext("title") == "<b>: 20"
