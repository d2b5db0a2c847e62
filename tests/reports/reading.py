"""Reads the reports as their users do."""

import html
import io
import json
import re
from datetime import timedelta
from decimal import Decimal

from django.core.management import call_command

from apps.core import clock
from apps.demo.catching_up import renew_reports
from apps.reports import periods
from tests.helpers import assert_balanced, named_by

LINKED_FIGURE = re.compile(r'<a class="fc-link[^"]*" href="([^"]+)">(-?[\d,]+\.\d\d)</a>')


def today(days=0):
    return periods.today() + timedelta(days=days)


def printed(first=None, last=None, *options):
    """What `fengcang earnings` prints. The usual period is all that a test can reach."""
    output = io.StringIO()
    call_command("earnings", str(first or today(-400)), str(last or today()), *options, stdout=output)
    return json.loads(output.getvalue())


def items(first=None, last=None):
    assert_balanced()
    return printed(first, last)["items"]


def sums(entry):
    return entry["revenue"], entry["cost"], entry["result"]


def close_days():
    renew_reports(clock.now())
    assert named_by("closed_days_match_their_records") == []


def linked_figures(page):
    return {html.unescape(url): Decimal(text.replace(",", "")) for url, text in LINKED_FIGURE.findall(page.text)}


def assert_figures_open_their_rows(client, page, at_least):
    figures = {url: amount for url, amount in linked_figures(page).items() if amount}
    assert len(figures) >= at_least
    for url, amount in figures.items():
        opened = client.get(url).context
        assert (sum(each for _cells, each in opened["rows"]), opened["total"]) == (amount, amount), url
