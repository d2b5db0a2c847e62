"""Notices when a `SECRET_KEY` that this database was used with is no longer configured."""

from contextlib import suppress
from typing import Any

from django.db import OperationalError, connection, transaction
from django.utils.translation import gettext as _

from apps.console.warnings import HomeWarning
from apps.core.keys import fingerprints
from apps.ops.models import UsedKey


def is_missing() -> bool:
    """It also notes a new key, unless one is missing: a mistyped key must leave no alarm once it is put right."""
    configured, used = fingerprints(), set(UsedKey.objects.values_list("fingerprint", flat=True))
    if used - set(configured):
        return True
    if configured[0] not in used:
        with suppress(OperationalError):  # The write probe reports a database that takes no writes.
            UsedKey.objects.bulk_create([UsedKey(fingerprint=configured[0])], ignore_conflicts=True)
    return False


def warning() -> str:
    """Empty if all is well."""
    if not is_missing():
        return ""
    return _(
        "SECRET_KEY has changed, so pickup vouchers and two-step sign-in from before do not work. "
        "Put the earlier key in SECRET_KEY_FALLBACKS and restart. "
        "If it is gone for good, run “fengcang forget_old_keys”."
    )


def note_key(**signal: Any) -> None:
    if UsedKey._meta.db_table in connection.introspection.table_names():  # Not after a rollback.
        is_missing()


@transaction.atomic
def forget_missing() -> int:
    count, _by_model = UsedKey.objects.exclude(fingerprint__in=fingerprints()).delete()
    note_key()
    return count


class ChangedSecretKey(HomeWarning):
    def text(self) -> str:
        return warning()
