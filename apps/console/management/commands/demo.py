from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from apps.accounts.models import User
from apps.console import demo
from apps.console.demo import password
from apps.core.history import triggers
from apps.core.platform import DemoClock


class Command(BaseCommand):
    help = "Play months of business into an empty, migrated database."

    def handle(self, *args: Any, **options: Any) -> None:
        if DemoClock._meta.db_table not in connection.introspection.table_names():
            raise CommandError("The database has no tables yet. Run `fengcang migrate` first.")
        if DemoClock.objects.filter(complete=False).exists():
            self.stdout.write("Clearing a demo that was interrupted.")
            triggers.lift()
            call_command("flush", interactive=False, verbosity=0)
        if User.objects.exists():
            raise CommandError("The demo needs an empty database, and this one has accounts.")
        self.stdout.write("Playing four months of business...")
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            # Thousands of commits need not each wait for the disk: a demo that is cut short starts again.
            connection.cursor().execute("PRAGMA synchronous=NORMAL")
        demo.play(password.choose())
        self.stdout.write(f"Accounts: {', '.join(demo.ACCOUNTS)}\nPassword: {password.describe()}")
