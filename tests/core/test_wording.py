"""Words that the catalogue can get wrong without any page failing."""

import ast
import io
from collections import Counter, defaultdict
from pathlib import Path

import openpyxl
from django.apps import apps
from django.conf import settings
from django.utils import translation

from apps.core.background.jobs import JOBS
from apps.core.spreadsheets import download
from apps.core.types.fields import MoneyField, RateField, UnitsField


def test_each_job_has_a_label_of_its_own():
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            labels = Counter(str(job.label) for job in JOBS.values())
        assert [label for label, count in labels.items() if count > 1 or not label] == []


def test_no_heading_stands_over_two_kinds_of_figure():
    kinds = defaultdict(set)
    with translation.override("zh-hans"):
        for field in (field for model in apps.get_models() for field in model._meta.fields):
            if isinstance(field, MoneyField | RateField | UnitsField):
                kinds[str(field.verbose_name)].add(type(field))
    assert [heading for heading, found in kinds.items() if len(found) > 1] == []


def test_no_string_is_marked_only_inside_an_f_string_where_the_catalogue_misses_it():
    marked = [
        call.args[0].value
        for path in (Path(__file__).parents[2] / "apps").rglob("*.py")
        if "{_(" in (source := path.read_text())
        for text in ast.walk(ast.parse(source))
        if isinstance(text, ast.JoinedStr)
        for call in ast.walk(text)
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "_"
    ]
    with translation.override("zh-hans"):
        assert [text for text in marked if translation.gettext(text) == text] == []


def test_a_sheet_is_titled_like_its_file():
    reply = download("快递单 [A/B] 2026.xlsx", ["a"], [])
    assert openpyxl.load_workbook(io.BytesIO(b"".join(reply))).sheetnames == ["快递单  A B  2026"]
