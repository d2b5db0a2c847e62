import django.db.models.deletion
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    dependencies = [
        ("payables", "0006_recalled_supplies"),
    ]

    operations = [
        migrations.CreateModel(
            name="Deduction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                (
                    "payable",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="payables.payable",
                        verbose_name="supply payable",
                    ),
                ),
            ],
            options={
                "verbose_name": "supplier's deduction",
                "verbose_name_plural": "suppliers' deductions",
                "default_permissions": (),
                "indexes": [models.Index(fields=["created_at"], name="payables_de_created_905c68_idx")],
            },
        ),
    ]
