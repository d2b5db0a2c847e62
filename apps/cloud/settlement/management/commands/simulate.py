import json
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import translation

from apps.cloud.settlement.simulation import simulate
from apps.core.errors import BusinessError

MAX_BYTES = 20 * 1024 * 1024


class Command(BaseCommand):
    help = "Print the payouts of each settlement case in a JSON list. See docs/business/settlement.md for the format."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            if file.stat().st_size > MAX_BYTES:
                raise CommandError(f"{file} is larger than 20 MB.")
            cases = json.loads(file.read_bytes(), parse_float=Decimal)
        except (OSError, ValueError, RecursionError) as error:
            raise CommandError(f"Cannot read {file} as JSON: {error}") from None
        if not isinstance(cases, list):
            raise CommandError(f"{file} must hold a list of cases.")
        results = []
        for number, case in enumerate(cases, 1):
            try:
                with translation.override("en"):
                    results.append(simulate(case))
            except BusinessError as error:
                raise CommandError(f"Case {number}: {error.message}") from None
        self.stdout.write(json.dumps(results, indent=2))
