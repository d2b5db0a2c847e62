import getpass
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import translation

from apps.ops.models import Upgrade
from apps.ops.upgrades import procedure, scripts
from config import __version__


class Command(BaseCommand):
    help = "Bring the database into line with this release, verify it, and record that."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--plan", action="store_true", help="only say what would be done")
        parser.add_argument("--by", help="who carries it out; by default, the user of this shell")
        parser.add_argument("--rollback-point", default="", help="the backup that was taken just before")
        parser.add_argument("--rollback", action="store_true", help="this release is earlier than the database")
        parser.add_argument("--wait", type=int, default=300, help="seconds for the queues to empty")

    def handle(self, *args: Any, by: str | None, rollback_point: str, rollback: bool, **options: Any) -> None:
        by = by or getpass.getuser()
        if len(by) > 100 or len(rollback_point) > 255:
            raise CommandError("--by takes at most 100 characters, and --rollback-point 255.")
        with procedure.alone(), translation.override("en"):
            if not (rollback or rollback_point) and procedure.is_current():
                self.stdout.write(f"The database is up to date with release {__version__}.")
                return
            if (later := scripts.applied() - scripts.known()) and not rollback:
                raise CommandError(f"The database has {min(later)}, from a later release. To go back, add --rollback.")
            pending = scripts.pending()
            kind = Upgrade.Kind.ROLLBACK if rollback else procedure.kind_of(pending)
            self.stdout.write(f"Release {__version__}: {kind.label}")
            for script in pending if options["plan"] or kind != Upgrade.Kind.INSTALL else ():
                self.stdout.write(f"  {scripts.describe(script)}")
            if rollback and pending:
                raise CommandError("This release has scripts that the database lacks, so it is no earlier one.")
            if misfits := list(scripts.misfits(pending)):
                raise CommandError("\n".join(["Nothing was changed. Correct these rows first:", *misfits]))
            if options["plan"]:
                return
            if not rollback_point and kind != Upgrade.Kind.INSTALL:
                raise CommandError("Run `fengcang backup FOLDER` first, and name it here with --rollback-point FOLDER.")
            with translation.override(settings.LANGUAGE_CODE):  # The record is read in the admin.
                upgrade = procedure.carry_out(kind, pending, by, rollback_point, options["wait"])
        self.report(upgrade)

    def report(self, upgrade: Upgrade) -> None:
        if upgrade.status != Upgrade.Status.SUCCEEDED:
            raise CommandError(f"The verification failed, so what was switched off stays off.\n{upgrade.findings}")
        self.stdout.write(self.style.SUCCESS("Verified and recorded."))
        if upgrade.kind in procedure.IN_MAINTENANCE:
            self.stdout.write("Restart every process on this release, then run: fengcang maintenance off")
        if upgrade.kind == Upgrade.Kind.ROLLBACK:
            self.stdout.write("The business lines stay off until staff switch them on.")
