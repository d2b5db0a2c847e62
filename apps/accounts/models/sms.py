from django.db import models

from apps.core.records import Rank, Record
from apps.core.types.fields import KeyField


class SmsCode(Record):
    """A code that was sent to a phone. Its row is kept for a day, to count towards the limits."""

    phone = KeyField(max_length=11)
    # Keyed, since a million codes are soon tried against a plain hash.
    digest = KeyField(max_length=64)
    sender_address = KeyField(max_length=45)
    expires_at = models.DateTimeField()
    wrong_tries = models.PositiveSmallIntegerField(default=0)
    used_at = models.DateTimeField(null=True)

    lock_rank = Rank.INFRASTRUCTURE

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["phone"]), models.Index(fields=["created_at"])]
