from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from apps.accounts.models import User
from apps.core.demo_clock import DemoClock
from apps.core.history import triggers
from apps.demo import password
from apps.demo.play import ACCOUNTS, play


class Command(BaseCommand):
    help = "Play months of business into an empty, migrated database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--sign-in", action="store_true", help="Only say how to sign in to the demo that is there.")

    def handle(self, *args: Any, sign_in: bool, **options: Any) -> None:
        if not sign_in:
            self.play()
            self.stdout.write(f"Accounts: {', '.join(ACCOUNTS)}\nPassword: {password.describe()}")
        elif self.has_tables() and DemoClock.objects.exists():
            self.stdout.write(f"admin (the demo also has {', '.join(ACCOUNTS[1:])})\n  Password: {password.describe()}")
        else:
            raise CommandError("This is not a demo database.")

    def has_tables(self) -> bool:
        return DemoClock._meta.db_table in connection.introspection.table_names()

    def play(self) -> None:
        if not self.has_tables():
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
        play(password.choose())
