from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0010_wechat_and_sms"),
    ]

    operations = [
        migrations.AlterField(
            model_name="aftersale",
            name="granted_at",
            field=models.DateTimeField(db_index=True, null=True, verbose_name="refund granted at"),
        ),
    ]
