from typing import Any

from django.core.management.base import BaseCommand, CommandError

from apps.core.invariants import verify
from apps.core.invariants.alarm import raise_alarm
from apps.core.invariants.registry import KEPT_OF_EACH, count_of


class Command(BaseCommand):
    help = "Recompute every invariant from the journals and name the rows that break one."

    def handle(self, *args: Any, **options: Any) -> None:
        findings = verify()
        for name, problems in findings.items():
            self.stdout.write(f"{'FAIL' if problems else 'ok  '} {name}")
            for problem in problems[:KEPT_OF_EACH]:
                self.stdout.write(f"       {problem}")
            if count_of(problems) > KEPT_OF_EACH:
                self.stdout.write(f"       and {count_of(problems) - KEPT_OF_EACH} more")
        if failed := sum(map(bool, findings.values())):
            raise_alarm(findings)
            raise CommandError(f"{failed} of {len(findings)} checks failed.")
        self.stdout.write(self.style.SUCCESS(f"All {len(findings)} checks passed."))
