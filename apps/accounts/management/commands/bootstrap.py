import secrets
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from apps.accounts.commands import create_staff
from apps.accounts.models import Role, User
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.scopes.domains import Domain


class Command(BaseCommand):
    help = "Create the first administrator, and a reviewer because money needs a second person."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--admin", default="admin", help="the administrator's username")
        parser.add_argument("--reviewer", default="reviewer", help="the reviewer's username")

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        if User.objects.filter(is_superuser=True).exists():
            raise CommandError("There is an administrator already. To regain access: fengcang changepassword USERNAME")
        try:
            passwords = self.create(options["admin"], options["reviewer"])
        except BusinessError as error:
            raise CommandError(error.message) from None
        self.stdout.write("Sign in at /admin/ and change these passwords. They are shown only now.")
        for username, password in passwords.items():
            self.stdout.write(f"  {username}: {password}")

    @transaction.atomic
    def create(self, admin_name: str, reviewer_name: str) -> dict[str, str]:
        ctx = Context()
        admin = create_staff(ctx, username=admin_name, kind=User.Kind.PLATFORM)
        admin.is_superuser = True
        roles = Role.objects.filter(name="reviewer")
        domains = [domain for domain in Domain.values if domain != Domain.SYSTEM]
        reviewer = create_staff(ctx, username=reviewer_name, kind=User.Kind.PLATFORM, roles=roles, domains=domains)
        passwords = {}
        for user in (admin, reviewer):
            passwords[user.username] = secrets.token_urlsafe(12)
            user.set_password(passwords[user.username])
            user.save()
        return passwords
