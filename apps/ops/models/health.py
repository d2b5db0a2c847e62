from django.db import models

from apps.core.types.fields import KeyField


class WriteProbe(models.Model):
    """Its one row is rewritten to find out whether the database takes writes."""

    written_at = models.DateTimeField()

    class Meta:
        app_label = "console"
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.written_at)


class UsedKey(models.Model):
    """A `SECRET_KEY` on which rows of this database may depend."""

    fingerprint = KeyField(max_length=16, unique=True)

    class Meta:
        app_label = "console"
        default_permissions = ()

    def __str__(self) -> str:
        return self.fingerprint
