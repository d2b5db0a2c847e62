from decimal import Decimal

import django.core.validators
from django.db import migrations

import apps.core.types.fields


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0008_shop_front"),
    ]

    operations = [
        migrations.AddField(
            model_name="sku",
            name="cost_price",
            field=apps.core.types.fields.MoneyField(
                blank=True,
                decimal_places=2,
                help_text="What one unit of the platform's own goods costs it. A change applies to later orders only.",
                max_digits=14,
                null=True,
                validators=[django.core.validators.MinValueValidator(Decimal("0.00"))],
                verbose_name="cost price",
            ),
        ),
        migrations.AddField(
            model_name="stockflow",
            name="cost_amount",
            field=apps.core.types.fields.MoneyField(
                decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="cost of the goods"
            ),
        ),
    ]
