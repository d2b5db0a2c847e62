from datetime import timedelta

from django.db import models


class DemoClock(models.Model):
    """Its one row marks a demo database and says how far that database's clock runs ahead."""

    offset = models.DurationField(default=timedelta)
    complete = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"+{self.offset}"
