from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fulfillment", "0013_wechat_and_sms"),
        ("payments", "0004_earnings"),
        ("purchases", "0006_wechat_and_sms"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="cloudfreightorder",
            index=models.Index(fields=["callback_at", "pay_time"], name="idx_cloud_freight_paid"),
        ),
    ]
