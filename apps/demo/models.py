from django.db import models

from apps.core.types.fields import KeyField, MoneyField


class PlayEntry(models.Model):
    """A payment or refund in the play provider's own books. Only a demo has any."""

    provider = KeyField(max_length=16)
    number = KeyField(max_length=32, unique=True)
    amount = MoneyField()
    at = models.DateTimeField(db_index=True)
    is_refund = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
