import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import translation

from apps.core.commands import Context
from apps.core.invariants.registry import snapshot
from apps.core.types.money import ZERO
from apps.reports.earnings import book
from apps.reports.earnings.items import COSTS, RESULT
from apps.reports.earnings.report import BREAKDOWNS, Figures, figures_by, figures_of, records, units_taken_over
from apps.reports.forms import DaysForm
from apps.reports.periods import Period


class Command(BaseCommand):
    help = "Print the earnings from one day to another, both included, as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("first", metavar="FROM", help="such as 2026-11-01")
        parser.add_argument("last", metavar="TO")
        parser.add_argument(
            "--recount", action="store_true", help="first work the stored days out again from the business records"
        )

    def handle(self, *args: Any, first: str, last: str, recount: bool, **options: Any) -> None:
        with translation.override("en"):
            form = DaysForm({"from": first, "to": last})
            if not form.is_valid():
                raise CommandError(next(iter(form.errors.values()))[0])
        period = form.period()
        if recount:
            for stretch in book.stretches(Period(period.start, min(period.end, book.closed_until()))):
                book.store(Context(), stretch)
        with snapshot():
            self.stdout.write(json.dumps(_report(period), ensure_ascii=False, indent=2, default=str))


def _sums(figures: Figures) -> dict[str, Any]:
    return {"revenue": figures.revenue, "cost": figures.cost, "result": figures.result}


def _report(period: Period) -> dict[str, Any]:
    reading, units = book.Book(period), units_taken_over(period)
    total = figures_of(reading)
    names: dict[str, tuple[str, Any]] = {
        "lines": ("line", lambda key, label: {"line": key, "name": label}),
        "merchants": ("merchant", lambda key, row: {"merchant_no": row.merchant_no, "name": row.name}),
        "batches": ("batch", lambda key, row: {"batch_no": row.batch_no, "name": row.goods, "taken_over": units[key]}),
        "products": ("product", lambda key, row: {"product": key, "name": row}),
    }
    items = {item: ZERO - amount if item in COSTS else amount for item in RESULT if (amount := total.by_item.get(item))}
    report = {**period.query, **_sums(total), "items": items}
    for name, (by, identify) in names.items():
        found = figures_by(reading, BREAKDOWNS[by].column)
        named = records(by, found)
        report[name] = [identify(key, named[key]) | _sums(found[key]) for key in sorted(filter(None, found))]
    return report
