from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser

from apps.console.backups.folder import restore
from apps.console.upgrades import maintenance
from apps.core.models import Switch


class Command(BaseCommand):
    help = "Load a backup into an empty database, put it in maintenance, and verify it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        manifest = restore(folder)
        # Its jobs would otherwise lapse orders that were paid after the backup.
        maintenance.close([Switch.Code.WRITING], f"fengcang restore ({manifest['taken_at']})")
        call_command("verify", stdout=self.stdout)
        self.stdout.write(f"Restored as of {manifest['taken_at']}, read-only. To go on: fengcang maintenance off")
