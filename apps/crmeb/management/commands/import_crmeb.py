import re
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, transaction
from django.utils.translation import gettext as _

from apps.core.errors import BusinessError
from apps.core.spreadsheets import xlsx_bytes
from apps.crmeb import addresses, freight, goods, people, presentation
from apps.crmeb.commands import Outcome, Run, Table
from apps.crmeb.source import open_source

TABLES = (
    people.MERCHANTS,
    people.STAFF,
    people.BUYERS,
    addresses.ADDRESSES,
    freight.TEMPLATES,
    presentation.CATEGORIES,
    goods.PRODUCTS,
    goods.SKUS,
    presentation.PRESENTATION,
)


class Command(BaseCommand):
    help = "Imports accounts, merchants, goods and balances from a CRMEB multi-merchant database, which is only read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("database_url", metavar="DATABASE_URL", help="mysql://user:password@host/database")
        parser.add_argument("--prefix", default="eb_", help="of its table names (default: eb_)")
        parser.add_argument("--dry-run", action="store_true", help="write the report, and keep nothing else")
        parser.add_argument("--report", type=Path, help="a new xlsx file (default: crmeb-report-N.xlsx)")

    def handle(self, *args: Any, database_url: str, prefix: str, dry_run: bool, report: Path | None, **_o: Any) -> None:
        if not re.fullmatch(r"\w*", prefix, re.ASCII):
            raise CommandError(_("A prefix has only letters, digits and underscores."))
        # Each run explains only the rows that it added, so an earlier report is never overwritten.
        report = report or Path(f"crmeb-report-{len(list(Path().glob('crmeb-report-*.xlsx'))) + 1}.xlsx")
        try:
            with open_source(database_url, prefix) as source:
                tables = [table for table in TABLES if not table.is_optional or table.name in source.tables]
                for table in tables:
                    source.require(table.name, (*table.key, *table.columns))
                run = Run(source, self._show_progress)
                with report.open("xb") as file:
                    try:
                        self._import(run, tables, dry_run)
                    finally:
                        rows = ((table, key, outcome.label, text) for table, key, outcome, text in run.report)
                        file.write(xlsx_bytes((_("Source table"), _("Source key"), _("Result"), _("Reason")), rows))
        except BusinessError as error:
            raise CommandError(error.message) from None
        except (DatabaseError, ImproperlyConfigured, OSError) as error:
            raise CommandError(_("The import stopped: %(cause)s") % {"cause": error}) from None
        for table in tables:
            counts = ", ".join(f"{outcome.label} {run.counts[table.label][outcome]}" for outcome in Outcome)
            self.stdout.write(f"{prefix}{table.label}: {counts}")
        self.stdout.write(_("The report is in %(file)s.") % {"file": report})
        if dry_run:
            self.stdout.write(_("This was a dry run. Nothing was imported."))

    def _import(self, run: Run, tables: list[Table], dry_run: bool) -> None:
        with transaction.atomic() if dry_run else nullcontext():
            for table in tables:
                run.take(table)
            if dry_run:
                transaction.set_rollback(True)

    def _show_progress(self, table: str, done: int, total: int) -> None:
        self.stderr.write(f"{table}: {done}/{total}", style_func=str)
