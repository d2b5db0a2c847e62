import getpass
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from apps.core.models import Switch
from apps.ops.upgrades import maintenance


class Command(BaseCommand):
    help = "Make the site read-only and wait for its queues to empty, or let it change again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("state", choices=["on", "off"])
        parser.add_argument("--wait", type=int, default=300, help="seconds for the queues to empty")

    def handle(self, *args: Any, state: str, wait: int, **options: Any) -> None:
        if state == "off":
            maintenance.reopen([Switch.Code.WRITING])
            self.stdout.write("Maintenance has ended.")
            return
        maintenance.close([Switch.Code.WRITING], f"fengcang maintenance on ({getpass.getuser()})")
        self.stdout.write("The site is read-only.")
        maintenance.drain(wait)
        self.stdout.write("The queues are empty.")
