"""The small CRMEB database in a file, and the importer run on it."""

import sqlite3
from contextlib import closing
from io import StringIO
from itertools import count

import openpyxl
import pytest
from django.core.management import call_command

from tests.crmeb import crmeb


class Shop:
    def __init__(self, folder):
        self.file = folder / "crmeb shop.db"
        self.url = f"sqlite:///{self.file}"
        self.reports = (folder / f"report-{number}.xlsx" for number in count())

    def sql(self, work):
        with closing(sqlite3.connect(self.file)) as database, database:
            work(database.cursor())

    def run(self, *options):
        """Gives the report: (table, key) -> (result, reasons)."""
        path, self.output, self.progress = next(self.reports), StringIO(), StringIO()
        call_command("import_crmeb", self.url, "--report", path, *options, stdout=self.output, stderr=self.progress)
        report = {}
        for table, key, result, reason in openpyxl.load_workbook(path).active.iter_rows(2, values_only=True):
            place = (table.split("_", 1)[1], key)
            report[place] = (result, f"{report.get(place, ('', ''))[1]} {reason}")
        return report


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.sql(lambda cursor: crmeb.build(cursor, "?"))
    return shop
