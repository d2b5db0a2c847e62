from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from apps.console.backups.folder import back_up


class Command(BaseCommand):
    help = "Copy the database and the uploads into a new folder. It can run beside traffic."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        try:
            manifest = back_up(folder)
        except OSError as error:
            raise CommandError(f"No backup was made: {error}") from None
        self.stdout.write(f"Backed up as of {manifest['taken_at']}: {len(manifest['files'])} files in {folder}")
