from typing import Any

from django.db import migrations

from apps.accounts.sealing import seal


def seal_keys(apps: Any, schema_editor: Any) -> None:
    for device in apps.get_model("otp_totp", "TOTPDevice").objects.filter(key__regex=r"^[0-9a-f]{40}$"):
        device.key = seal(bytes.fromhex(device.key), device.user_id)
        device.save(update_fields=["key"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_nobody_alone")]
    operations = [migrations.RunPython(seal_keys, migrations.RunPython.noop)]
