from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ImportedRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("source_table", apps.core.types.fields.KeyField(max_length=64)),
                ("source_key", apps.core.types.fields.KeyField(max_length=128)),
                ("source_hash", apps.core.types.fields.KeyField(max_length=64)),
                ("target_id", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("source_table", "source_key"), name="uk_imported_row")],
            },
        ),
    ]
