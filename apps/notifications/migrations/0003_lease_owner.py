from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0002_nobody_alone"),
    ]

    operations = [
        migrations.AddField(
            model_name="notificationlog",
            name="lease_owner",
            field=models.CharField(blank=True, max_length=64, verbose_name="lease owner"),
        ),
    ]
