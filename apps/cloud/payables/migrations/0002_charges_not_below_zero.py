from django.db import migrations
from django.db.models import F


def drop_negative_charges(apps, schema_editor):
    """A payable that is in no statement yet follows the formula, which no longer lets waivers outweigh charges."""
    rows = apps.get_model("payables", "Payable").objects.using(schema_editor.connection.alias)
    unstated = rows.filter(ledger_status__in=["pending_condition", "eligible", "frozen"], merchant_charge_amount__lt=0)
    unstated.update(merchant_charge_amount=0, settle_amount=F("gross_supply_amount"))


class Migration(migrations.Migration):
    dependencies = [("payables", "0001_initial")]

    operations = [migrations.RunPython(drop_negative_charges, migrations.RunPython.noop)]
