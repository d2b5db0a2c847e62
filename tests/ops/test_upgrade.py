"""Upgrades with real scripts, which belong to an app that has no tables of its own."""

import importlib
import sys
from datetime import timedelta
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from apps.core.clock import now
from apps.core.commands import Context, transact
from apps.core.models import BusinessDefaults, OutboxEvent, Switch
from apps.core.switches.commands import switch_off, switch_on
from apps.core.switches.state import forget_switches
from apps.ops.management.commands.serve import Command as Serve
from apps.ops.models import Upgrade
from apps.ops.upgrades import checks, maintenance, procedure
from config import __version__
from tests.factories import SkuFactory, staff, superuser
from tests.helpers import by, corrupt, record_url, refused, run_jobs, signed_in

pytestmark = pytest.mark.django_db(transaction=True)
LINES = {"cloud", "farm", "overseas"}
NEW_TABLE = 'CreateModel("Note", [("id", AutoField(primary_key=True)), ("text", CharField(max_length=9))])'


class Release:
    def __init__(self, folder):
        self.folder, self.scripts = folder, []

    def add(self, operation):
        before = [("messages", self.scripts[-1].stem)] if self.scripts else []
        self.scripts.append(self.folder / f"{len(self.scripts) + 1:04}_step.py")
        self.scripts[-1].write_text(
            "from django.db.models import *\nfrom django.db.migrations import *\n"
            f"class Migration(Migration):\n    dependencies, operations = {before}, [{operation}]\n"
        )
        importlib.invalidate_caches()


@pytest.fixture
def release(settings, tmp_path, monkeypatch):
    folder = tmp_path / "release_scripts"
    folder.mkdir()
    (folder / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {**{app.label: None for app in apps.get_app_configs()}, "messages": folder.name}
    monkeypatch.setattr(maintenance, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(checks, "_tables", lambda: [Upgrade._meta])  # Looking at every table takes seconds.
    superuser()
    yield Release(folder)
    sql("DROP TABLE IF EXISTS messages_note")
    sql("DROP TABLE IF EXISTS django_migrations")
    for name in [name for name in sys.modules if name.startswith(folder.name)]:
        del sys.modules[name]


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return [row[0] for row in cursor.fetchall()]


def upgrade(*options, point="backup-1"):
    call_command("upgrade", "--by=ops", f"--rollback-point={point}", "--wait=0", *options, stdout=(out := StringIO()))
    return out.getvalue()


def off():
    forget_switches()
    return set(Switch.objects.filter(status="disabled").values_list("code", flat=True))


def test_the_entrances_stay_closed_until_an_upgrade_is_verified(release):
    switch_off(by(superuser()), Switch.objects.get(code="overseas"), reason="Stocktaking")
    release.add(NEW_TABLE)
    assert "messages.0001_step: Only adds" in upgrade("--plan")
    with pytest.raises(CommandError, match="--rollback-point"):
        upgrade(point="")
    with pytest.raises(CommandError, match="fengcang upgrade"):
        Serve().prepare_database()
    assert (off(), Upgrade.objects.count()) == ({"overseas"}, 0)

    sku = SkuFactory()
    corrupt(sku, stock=987)
    with pytest.raises(CommandError, match="sku_stock_equals_its_flows"):
        upgrade()
    assert off() == LINES
    with refused("UPGRADE_UNVERIFIED"):
        switch_on(by(superuser()), Switch.objects.get(code="farm"))

    corrupt(sku, stock=sku.stock)
    upgrade()
    assert off() == {"overseas"}
    assert "up to date" in upgrade(point="")
    failed, passed = Upgrade.objects.order_by("pk")
    assert (failed.status, passed.status, passed.kind) == ("failed", "succeeded", "online")
    assert failed.started_at < failed.finished_at
    page = signed_in(staff("system")).get(record_url(failed)).text
    for fact in (__version__, "messages.0001_step", "ops", "backup-1", failed.verify_summary, f"#{sku.pk}"):
        assert fact in page


@pytest.mark.soak
def test_a_change_to_what_exists_waits_for_fitting_rows_and_empty_queues(release):
    release.add(NEW_TABLE)
    call_command("migrate", verbosity=0)
    sql("INSERT INTO messages_note VALUES (7, 'too long')")
    release.add('AlterField("Note", "text", CharField(max_length=3))')
    with pytest.raises(CommandError, match=r"messages_note.text cannot hold the rows \[7\]"):
        upgrade()
    assert off() == set()

    sql("UPDATE messages_note SET text = 'fit'")
    transact(Context(), lambda ctx: ctx.emit("ping", BusinessDefaults.load()))
    with pytest.raises(CommandError, match="events: 1"):
        upgrade()
    assert (off(), MigrationRecorder(connection).migration_qs.count()) == ({*LINES, "writing"}, 1)
    run_jobs()
    assert "maintenance off" in upgrade()
    assert off() == {"writing"}
    call_command("maintenance", "off", stdout=StringIO())
    assert off() == set()


@pytest.mark.soak
def test_a_rollback_closes_and_drains_but_deletes_nothing(release):
    release.add(NEW_TABLE)
    release.add('AddField("Note", "more", IntegerField(null=True))')
    call_command("migrate", verbosity=0)
    sql("INSERT INTO messages_note VALUES (1, 'a fact', 5)")
    for target in ("zero", "0001"):
        with pytest.raises(CommandError, match="could delete business records"):
            call_command("migrate", "messages", target, verbosity=0)

    release.scripts.pop().unlink()
    with pytest.raises(CommandError, match="add --rollback"):
        upgrade()
    transact(Context(), lambda ctx: ctx.emit("ping", BusinessDefaults.load()))
    OutboxEvent.objects.update(next_retry_at=now() + timedelta(hours=1))
    with pytest.raises(CommandError, match="events: 1"):
        upgrade("--rollback")
    OutboxEvent.objects.update(status="void")
    upgrade("--rollback")
    assert (off(), sql("SELECT more FROM messages_note")) == ({*LINES, "writing"}, [5])
    assert "up to date" in upgrade(point="")
    switch_on(by(superuser()), Switch.objects.get(code="farm"))


@pytest.mark.mariadb
def test_two_upgrades_never_run_at_once():
    with procedure.alone(), pytest.raises(CommandError, match="Another upgrade"):
        upgrade()
