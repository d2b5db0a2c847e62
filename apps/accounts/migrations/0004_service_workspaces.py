from typing import Any

from django.db import migrations, models

DESK_DUTIES = ("platform_support", "merchant_support")


def leave_the_chat(apps: Any, schema_editor: Any) -> None:
    """Customer service moves to the desk, whose switch meant nothing until now. Others start in field work."""
    profiles = apps.get_model("accounts", "ServiceProfile").objects
    at_desk = apps.get_model("accounts", "ServiceScope").objects.filter(duty_code__in=DESK_DUTIES).values("service")
    profiles.filter(service__in=at_desk).update(farm_enabled=True)
    in_chat = profiles.filter(default_workspace="chat")
    in_chat.filter(farm_enabled=True).filter(models.Q(service__in=at_desk) | models.Q(mobile_enabled=False)).update(
        default_workspace="farm_desk"
    )
    in_chat.update(default_workspace="farm_work")


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_seal_two_step_keys"),
    ]

    operations = [
        migrations.AlterField(
            model_name="serviceprofile",
            name="default_workspace",
            field=models.CharField(
                choices=[("farm_desk", "Service desk"), ("farm_work", "Field work")],
                default="farm_work",
                max_length=20,
                verbose_name="starts in",
            ),
        ),
        migrations.AlterField(
            model_name="serviceprofile",
            name="farm_enabled",
            field=models.BooleanField(default=False, verbose_name="may use the service desk"),
        ),
        migrations.RunPython(leave_the_chat, migrations.RunPython.noop),
    ]
