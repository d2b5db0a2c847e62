import django.core.validators
from django.db import migrations

import apps.core.types.fields


class Migration(migrations.Migration):
    dependencies = [
        ("land", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="landplan",
            name="sale_capacity",
            field=apps.core.types.fields.UnitsField(
                help_text="How many orders it serves at one time.",
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="sale capacity",
            ),
        ),
    ]
