from django.db import models

from apps.core.records import Journal
from apps.core.types.fields import KeyField


class ImportedRow(Journal):
    """What a row of a CRMEB database became, so that a later run passes over it."""

    source_table = KeyField(max_length=64)
    source_key = KeyField(max_length=128)
    source_hash = KeyField(max_length=64)
    target_id = models.BigIntegerField()

    class Meta:
        app_label = "console"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["source_table", "source_key"], name="uk_imported_row")]
