from django.db import migrations
from django.db.models import Min


def mark_earlier_work(apps, schema_editor):
    """Jobs now ask only of marked rows. A mark too many does no harm, and is soon cleared."""

    def rows(label, **conditions):
        return apps.get_model(label).objects.using(schema_editor.connection.alias).filter(**conditions).order_by()

    unrefunded = {"fulfillment__status": "cancelled", "pay_status__in": ("paid", "refunding")}
    lost = {"freight_amount__gt": 0, "package__fulfillment__current_freight_order__isnull": False}
    sources = (
        ("recalled_lots", "lots", rows("incidents.Recall")),
        ("resale_orders", "pk", rows("orders.Order", status="received", business_type="cloud_resale")),
        ("freight_to_refund", "fulfillment", rows("fulfillment.OutputFreightOrder", **unrefunded)),
        ("freight_to_refund", "package__fulfillment", rows("fulfillment.ParcelLoss", **lost)),
    )
    mark = apps.get_model("core", "Mark")
    for topic, target, found in sources:
        since = found.values_list(target).annotate(at=Min("created_at"))
        marks = [mark(topic=topic, target_id=pk, due_at=at, check_at=at) for pk, at in since if pk]
        rows("core.Mark").bulk_create(marks, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0009_idle_jobs"),
        ("fulfillment", "0013_wechat_and_sms"),
        ("incidents", "0006_idle_jobs"),
        ("orders", "0011_earnings"),
    ]

    operations = [migrations.RunPython(mark_earlier_work, migrations.RunPython.noop)]
