from django.db import migrations


def book_earlier_fees(apps, schema_editor):
    """Only each bill's total was kept, so these belong to no payment."""
    alias, fee = schema_editor.connection.alias, apps.get_model("payments", "ProviderFee")
    bills = apps.get_model("payments", "DailyBill").objects.using(alias).exclude(fee_amount=None).exclude(fee_amount=0)
    rows = [fee(daily_bill=bill, amount=bill.fee_amount, created_at=bill.updated_at) for bill in bills.order_by("pk")]
    fee.objects.using(alias).bulk_create(rows, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("payments", "0004_earnings")]

    operations = [migrations.RunPython(book_earlier_fees, migrations.RunPython.noop)]
