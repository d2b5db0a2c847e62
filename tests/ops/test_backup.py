import json
import os
import signal
import subprocess
import sys
from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, connections

from apps.attachments.models import Attachment, Evidence
from apps.attachments.uploads import Upload
from apps.ops.backups import database
from apps.ops.backups.folder import restore
from apps.ops.upgrades import scripts
from apps.wallets.models import Bill
from tests.attachments.evidence import farmhand, send
from tests.attachments.files import upload
from tests.factories import FarmFactory, superuser
from tests.helpers import by, corrupt
from tests.installs import empty_database
from tests.orders import shop
from tests.overseas import site
from tests.wallets.money import withdraw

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
    withdraw(shop.paid({shop.goods("12.34"): 3}).user, "5.00")
    site.Site("A1").received(at="A1")  # A pallet has a generated column.
    picture, folder, home = keep_picture(), tmp_path / "backup", tmp_path / "new"
    amounts = [str(amount) for amount in Bill.objects.order_by("pk").values_list("amount", flat=True)]
    call_command("backup", folder, stdout=StringIO())
    shop.paid({shop.goods(): 1})
    assert folder.stat().st_mode & 0o077 == 0

    with empty_database() as url:
        own = {"FENGCANG_HOME": str(home), "DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "tests.ops.unmigrated"}

        def fengcang(*arguments):
            command = [sys.executable, "-m", "config.cli", *arguments]
            done = subprocess.run(command, env={**os.environ, **own}, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        restored = fengcang("restore", str(folder))
        assert ("checks passed" in restored, "against the bank: 1\n" in restored) == (True, True)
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
    assert (backup / "manifest.json").exists()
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


@pytest.mark.parametrize("loss", ["every upload", "evidence", "part of a file"])
def test_a_backup_without_its_uploads_fails_and_leaves_nothing(tmp_path, monkeypatch, settings, loss):
    monkeypatch.setattr(database, "dump", lambda path: path.write_text("rows"))
    picture, folder = keep_picture(), tmp_path / "backup"
    send(farmhand(farm := FarmFactory()), farm)
    corrupt(evidence := Evidence.objects.get(), status="bound", business_type="farm", business_id=farm.pk)
    lost = {"every upload": [picture.path, evidence.storage_path], "evidence": [evidence.storage_path]}.get(loss, [])
    for path in lost:
        default_storage.delete(path)
    if not lost:
        (settings.MEDIA_ROOT / picture.path).write_bytes(b"x")
        lost = [picture.path]
    with pytest.raises(CommandError, match=f"{len(lost)} of 2 uploads are missing"):
        call_command("backup", folder)
    assert not folder.exists()
    call_command("backup", folder, "--allow-missing-uploads", stdout=StringIO(), stderr=StringIO())
    assert json.loads((folder / "manifest.json").read_text())["missing_uploads"] == sorted(lost)


def fill_the_disk(path):
    path.write_text("ro")
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize(
    ("dump", "error"),
    [(fill_the_disk, CommandError), (lambda path: signal.raise_signal(signal.SIGTERM), KeyboardInterrupt)],
    ids=["full", "stopped"],
)
def test_a_backup_that_does_not_finish_leaves_no_folder(tmp_path, monkeypatch, dump, error):
    keep_picture()
    monkeypatch.setattr(database, "dump", dump)
    with pytest.raises(error):
        call_command("backup", tmp_path / "backup")
    assert not (tmp_path / "backup").exists()


def test_a_backup_restores_under_a_new_key_that_falls_back_on_its_own(backup, monkeypatch, settings):
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another", [settings.SECRET_KEY]
    monkeypatch.setattr(connection.introspection, "table_names", list)
    monkeypatch.setattr(database, "load", (loaded := []).append)
    restore(backup)
    assert (loaded, settings.SECRET_KEY) == ([backup / database.file_name()], "another")
