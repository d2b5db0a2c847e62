"""Checks on the source tree itself."""

import os
import shutil
import subprocess
import sys
from gettext import GNUTranslations
from io import StringIO
from pathlib import Path

import polib
import pytest
from django.core.management import call_command

from apps.core.background.jobs import JOBS
from apps.core.commands import COMMANDS
from tests.helpers import skip_unless

ROOT = Path(__file__).parent.parent
CATALOGUE = Path("locale/zh_Hans/LC_MESSAGES/django.po")


def test_the_chinese_catalogue_is_complete_and_compiled():
    entries = polib.pofile(ROOT / CATALOGUE)
    assert [entry.msgid for entry in entries if not entry.translated()] == [], "untranslated, or marked fuzzy"
    with (ROOT / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = GNUTranslations(file)
    plain = [entry for entry in entries if not (entry.msgctxt or entry.msgid_plural)]
    assert [entry.msgid for entry in plain if compiled.gettext(entry.msgid) != entry.msgstr] == []


def test_the_catalogue_has_every_source_string(tmp_path):
    skip_unless(shutil.which("xgettext"), "needs GNU gettext")
    for folder in ("apps", "config", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "locale").mkdir()
    subprocess.run(
        [sys.executable, "-m", "config.cli", "makemessages", "-l", "zh_Hans", "-v0"], cwd=tmp_path, check=True
    )
    extracted, known = ({entry.msgid for entry in polib.pofile(base / CATALOGUE)} for base in (tmp_path, ROOT))
    assert len(extracted) > 500
    assert extracted == known


def test_a_text_search_finds_every_operation_code_and_job_name():
    files = [file for file in (ROOT / "apps").rglob("*.py") if "migrations" not in file.parts]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    assert [name for name in (*COMMANDS, *JOBS) if f'"{name}"' not in source] == []


@pytest.mark.django_db
def test_the_api_schema_is_valid_and_has_no_warnings():
    schema = StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=schema)
    assert "/api/v1/cloud/purchases" in schema.getvalue()


def test_the_migrations_match_the_models(tmp_path):
    """In a process of its own, since the tests run without migrations."""
    own = {**os.environ, "FENGCANG_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "config.settings"}
    arguments = [sys.executable, "manage.py", "makemigrations", "--check", "--dry-run"]
    run = subprocess.run(arguments, cwd=ROOT, env=own, capture_output=True, text=True)
    assert run.returncode == 0, f"Run `fengcang makemigrations`:\n{run.stdout}{run.stderr}"


def test_the_phone_pages_outbox():
    skip_unless(shutil.which("node"), "needs Node.js")
    run = subprocess.run(["node", "--test", "tests/js/outbox.test.js"], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
