"""An upgrade: close the business lines, run the scripts, verify, reopen. Every attempt leaves a record."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection, connections, transaction
from django.db.migrations.migration import Migration
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.invariants.alarm import raise_alarm
from apps.core.models import Switch
from apps.ops.models import Upgrade
from apps.ops.upgrades import checks, guards, maintenance, scripts
from config import __version__

FINDINGS_KEPT = 100
IN_MAINTENANCE = (Upgrade.Kind.OFFLINE, Upgrade.Kind.ROLLBACK)


def kind_of(pending: list[Migration]) -> Upgrade.Kind:
    if not guards.in_use():
        return Upgrade.Kind.INSTALL
    return Upgrade.Kind.ONLINE if all(map(scripts.only_adds, pending)) else Upgrade.Kind.OFFLINE


def is_current() -> bool:
    """Whether the last record verified this very release. After a rollback, later scripts stay applied."""
    if scripts.pending() or not guards.has_table(Upgrade):
        return False
    last = Upgrade.objects.order_by("pk").last()
    if not last or (last.release, last.status) != (__version__, Upgrade.Status.SUCCEEDED):
        return False
    return last.kind == Upgrade.Kind.ROLLBACK or scripts.applied() <= scripts.known()


@contextmanager
def alone() -> Iterator[None]:
    """Machines that start together must not run the same script twice. SQLite has one machine."""
    if connection.vendor != "mysql":
        yield
        return
    # The lock lasts as long as its connection, and `migrate` closes the usual one.
    with closing(connections.create_connection("default")) as own, own.cursor() as cursor:
        cursor.execute("SELECT GET_LOCK(SHA1(CONCAT('upgrade ', DATABASE())), 5)")
        if not cursor.fetchone()[0]:
            raise CommandError("Another upgrade of this database is running.")
        yield


def carry_out(kind: str, pending: list[Migration], by: str, rollback_point: str, wait: int) -> Upgrade:
    upgrade = Upgrade(
        release=__version__,
        kind=kind,
        scripts="\n".join(map(str if kind == Upgrade.Kind.INSTALL else scripts.describe, pending)),
        executor=by,
        rollback_point=rollback_point,
        started_at=timezone.now(),
        created_at=timezone.now(),  # Business time is read from a table that may not exist yet.
    )
    try:
        if kind != Upgrade.Kind.INSTALL:
            _begin(upgrade)
        if kind in IN_MAINTENANCE:
            # An earlier release would pass over an event that it does not know.
            maintenance.drain(wait, retries_too=kind == Upgrade.Kind.ROLLBACK)
        call_command("migrate", verbosity=1 if pending else 0, interactive=False)
        findings = checks.verify_release()
    except BaseException as error:
        _end(upgrade, Upgrade.Status.FAILED, _("It stopped before the verification."), [str(error) or repr(error)])
        raise
    problems = [f"{name}: {problem}" for name, found in findings.items() for problem in found]
    counts = {"failed": sum(map(bool, findings.values())), "all": len(findings)}
    if problems:
        _end(upgrade, Upgrade.Status.FAILED, _("%(failed)s of %(all)s checks failed.") % counts, problems)
        raise_alarm(findings)
        return upgrade
    with transaction.atomic():
        _end(upgrade, Upgrade.Status.SUCCEEDED, _("All %(all)s checks passed.") % counts, [])
        if kind != Upgrade.Kind.ROLLBACK:
            maintenance.reopen(upgrade.closed)
    return upgrade


@transaction.atomic
def _begin(upgrade: Upgrade) -> None:
    reason = f"{upgrade.get_kind_display()}: {upgrade.release}, {upgrade.executor}"
    # What staff had switched off stays off. What a failed attempt closed is this one's to reopen.
    earlier = Upgrade.unverified()
    upgrade.closed = sorted({*maintenance.close(guards.LINES_CLOSED, reason), *(earlier.closed if earlier else ())})
    if upgrade.kind in IN_MAINTENANCE:
        maintenance.close([Switch.Code.WRITING], reason)
    Upgrade.objects.filter(status=Upgrade.Status.RUNNING).update(status=Upgrade.Status.FAILED)  # It was killed.
    upgrade.save()


def _end(upgrade: Upgrade, status: str, summary: str, problems: list[str]) -> None:
    upgrade.status, upgrade.finished_at = status, timezone.now()
    upgrade.verify_summary, upgrade.findings = summary, "\n".join(problems[:FINDINGS_KEPT])
    if guards.has_table(Upgrade):  # A first installation can fail before it has made the table.
        upgrade.save()
