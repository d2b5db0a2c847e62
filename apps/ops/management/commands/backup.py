import signal
import sqlite3
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from apps.ops.backups.folder import back_up


class Command(BaseCommand):
    help = "Copy the database and the uploads into a new folder. It can run beside traffic."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--allow-missing-uploads", action="store_true", help="for files that are lost for good")

    def handle(self, *args: Any, folder: Path, allow_missing_uploads: bool, **options: Any) -> None:
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a stopped one cleans up too.
        try:
            manifest = back_up(folder, allow_missing=allow_missing_uploads)
        except (OSError, BotoCoreError, ClientError, sqlite3.Error) as error:
            raise CommandError(f"No backup was made: {error}") from None
        finally:
            signal.signal(signal.SIGTERM, usual)
        self.stdout.write(f"Backed up as of {manifest['taken_at']}: {len(manifest['files'])} files in {folder}")
        if missing := manifest["missing_uploads"]:
            self.stderr.write(f"It lacks {len(missing)} uploads, which its manifest lists.")
