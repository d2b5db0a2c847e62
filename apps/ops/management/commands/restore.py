from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser
from django.utils import timezone

from apps.core import clock
from apps.core.commands import Context
from apps.core.history import triggers
from apps.core.models import Switch
from apps.ops.backups.folder import restore
from apps.ops.upgrades import maintenance
from apps.wallets.commands import hold_open_withdrawals


class Command(BaseCommand):
    help = "Load a backup into an empty database, put it in maintenance, and verify it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        manifest = restore(folder)
        triggers.install()
        # Its jobs would otherwise lapse orders that were paid after the backup. For buyers it has been down since then.
        down_for = timezone.now() - datetime.fromisoformat(manifest["taken_at"])
        maintenance.close([Switch.Code.WRITING], f"fengcang restore ({manifest['taken_at']})", clock.now() - down_for)
        held = hold_open_withdrawals(Context())
        call_command("verify", stdout=self.stdout)
        self.stdout.write(f"Open withdrawals, held until finance has checked them against the bank: {held}")
        self.stdout.write(f"Restored as of {manifest['taken_at']}, read-only. To go on: fengcang maintenance off")
