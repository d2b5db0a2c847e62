from typing import Any

from django.core.management.base import BaseCommand

from apps.ops.health import secret_keys


class Command(BaseCommand):
    help = "Go on without the earlier secret keys that are not in SECRET_KEY_FALLBACKS, and end the alarm about them."

    def handle(self, *args: Any, **options: Any) -> None:
        if not secret_keys.forget_missing():
            self.stdout.write("No key is missing.")
            return
        self.stdout.write(
            "Forgotten. A buyer gets a working voucher by opening it again. "
            "For staff whose two-step sign-in no longer works, run: fengcang reset_two_step USERNAME"
        )
