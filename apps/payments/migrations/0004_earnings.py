import django.db.models.deletion
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    dependencies = [
        ("payments", "0003_wechat_and_sms"),
        ("wallets", "0004_wechat_and_sms"),
    ]

    operations = [
        migrations.CreateModel(
            name="ProviderFee",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
            ],
            options={
                "verbose_name": "provider's fee",
                "verbose_name_plural": "providers' fees",
                "default_permissions": ("view",),
            },
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(fields=["created_at"], name="payments_re_created_d6a5d3_idx"),
        ),
        migrations.AddField(
            model_name="providerfee",
            name="daily_bill",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="fees",
                to="payments.dailybill",
                verbose_name="daily provider bill",
            ),
        ),
        migrations.AddField(
            model_name="providerfee",
            name="payment",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="fees",
                to="payments.payment",
                verbose_name="payment record",
            ),
        ),
        migrations.AddIndex(
            model_name="providerfee",
            index=models.Index(fields=["created_at"], name="payments_pr_created_040897_idx"),
        ),
    ]
