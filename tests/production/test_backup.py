import json
import os
import subprocess
import sys
from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, connections

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.console.backups import database
from apps.console.upgrades import scripts
from apps.wallets.models import Bill
from tests.attachments.files import upload
from tests.factories import superuser
from tests.installs import empty_database
from tests.orders import shop
from tests.overseas import site
from tests.support import by

pytestmark = pytest.mark.django_db
FACTS = """
from apps.attachments.models import *; from apps.core.models import *; from apps.wallets.models import *
print([str(amount) for amount in Bill.objects.order_by("pk").values_list("amount", flat=True)])
print(ascii(Attachment.objects.get().name), Switch.objects.get(code="writing").status)
"""


@pytest.fixture(autouse=True)
def own_uploads(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "uploads"


def keep_picture():
    return Attachment.keep(by(superuser()), Upload("柿子🍅'", "jpg", upload().content), merchant_id=None, public=True)


@pytest.mark.process
@pytest.mark.django_db(transaction=True)
def test_a_backup_restores_on_a_new_machine_and_verifies(bucket, tmp_path, settings):
    shop.paid({shop.goods("12.34"): 3})
    site.Site("A1").received(at="A1")  # A pallet has a generated column.
    picture, folder, home = keep_picture(), tmp_path / "backup", tmp_path / "new"
    amounts = [str(amount) for amount in Bill.objects.order_by("pk").values_list("amount", flat=True)]
    call_command("backup", folder, stdout=StringIO())
    shop.paid({shop.goods(): 1})
    assert folder.stat().st_mode & 0o077 == 0

    with empty_database() as url:
        own = {"FENGCANG_HOME": str(home), "DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "tests.production.unmigrated"}

        def fengcang(*arguments):
            command = [sys.executable, "-m", "config.cli", *arguments]
            done = subprocess.run(command, env={**os.environ, **own}, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        assert "checks passed" in fengcang("restore", str(folder))
        assert fengcang("shell", "--no-imports", "-c", FACTS) == f"{amounts}\n{picture.name!a} disabled\n"
    assert (home / "uploads" / picture.path).read_bytes() == upload().content
    assert (home / "secret_key").read_text() == settings.SECRET_KEY


@pytest.mark.mariadb
def test_a_dump_that_mysql_could_not_restore_is_refused(tmp_path, monkeypatch):
    (program := tmp_path / "mysqldump").write_text("#!/bin/sh\necho 'mysqldump Distrib 10.11-MariaDB'")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(connections["default"], "mysql_is_mariadb", False)
    with pytest.raises(CommandError, match="MySQL's own"):
        database.dump(tmp_path / "dump.sql")
    program.unlink()
    with pytest.raises(CommandError, match="mysqldump is not installed"):
        database.dump(tmp_path / "dump.sql")


@pytest.fixture
def backup(tmp_path, monkeypatch):
    """With a stand-in for the database's file, since the test's own transaction is open."""
    monkeypatch.setattr(database, "dump", lambda path: path.write_text("rows"))
    keep_picture()
    call_command("backup", tmp_path / "backup", stdout=StringIO())
    return tmp_path / "backup"


def test_a_backup_never_overwrites_and_a_restore_never_either(backup):
    with pytest.raises(CommandError, match="exists"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="not empty"):
        call_command("restore", backup)


def test_a_file_that_comes_or_goes_during_the_dump_is_in_the_backup(tmp_path, monkeypatch):
    pictures = [keep_picture()]

    def dump(path):
        default_storage.delete(pictures[0].path)
        pictures.append(keep_picture())

    monkeypatch.setattr(database, "dump", dump)
    call_command("backup", tmp_path / "backup", stdout=StringIO())
    assert [(tmp_path / "backup/uploads" / picture.path).exists() for picture in pictures] == [True, True]


@pytest.mark.parametrize("cause", ["not a finished backup", "damaged", "backup of Oracle", "predates", "SECRET_KEY"])
def test_a_restore_refuses_before_it_writes(backup, monkeypatch, settings, tmp_path, cause):
    manifest = backup / "manifest.json"
    match cause:
        case "not a finished backup":
            manifest.unlink()
        case "damaged":
            (backup / database.file_name()).write_text("row")
        case "backup of Oracle":
            manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "database": "Oracle"}))
        case "predates":
            monkeypatch.setattr(scripts, "known", lambda: {"orders.0099_later"})
        case "SECRET_KEY":
            settings.SECRET_KEY = "another"
    settings.MEDIA_ROOT = tmp_path / "restored"
    monkeypatch.setattr(connection.introspection, "table_names", list)
    with pytest.raises(CommandError, match=cause):
        call_command("restore", backup)
    assert not settings.MEDIA_ROOT.exists()
