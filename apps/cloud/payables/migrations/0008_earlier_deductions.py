from django.db import migrations
from django.db.models import F, Q


def note_earlier_deductions(apps, schema_editor):
    """Each row's difference from the supply price is dated when the row was made."""
    alias, deduction = schema_editor.connection.alias, apps.get_model("payables", "Deduction")
    payables = apps.get_model("payables", "Payable").objects.using(alias)
    usual = Q(kind="supply", refunded_qty=0, settle_amount=F("gross_supply_amount")) & ~Q(ledger_status="void")
    rows = payables.exclude(usual).annotate(bought=F("cloud_order_item__purchase_qty")).defer("calculation_snapshot")
    refunded_later = {}
    for corrects, units in payables.filter(kind="refund").values_list("corrects", "refunded_qty"):
        refunded_later[corrects] = refunded_later.get(corrects, 0) + units
    found = []
    for row in rows.order_by("pk"):
        units = -row.refunded_qty if row.kind == "refund" else 0
        if row.kind == "supply":
            units = row.bought - row.refunded_qty + refunded_later.get(row.pk, 0)
        if amount := row.supply_unit_price * units - (0 if row.ledger_status == "void" else row.settle_amount):
            found.append(deduction(payable_id=row.corrects_id or row.pk, amount=amount, created_at=row.created_at))
    deduction.objects.using(alias).bulk_create(found, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("payables", "0007_earnings")]

    operations = [migrations.RunPython(note_earlier_deductions, migrations.RunPython.noop)]
