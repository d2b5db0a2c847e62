from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F, Q


def set_deadlines(apps: Any, schema_editor: Any) -> None:
    orders, requests = (apps.get_model("orders", name).objects for name in ("Order", "AfterSale"))
    orders.filter(status="pending_shipment").update(ship_due_at=F("paid_at") + timedelta(days=3))
    platforms = orders.filter(~Q(business_type="normal") | Q(merchant__is_platform=True))
    requests.filter(Q(order__in=platforms) | ~Q(requested_by=F("user"))).update(with_platform=True)
    for status, days in (("pending_review", 3), ("returning", 10)):
        waiting = requests.filter(status=status, with_platform=False)
        waiting.update(merchant_due_at=F("updated_at") + timedelta(days=days))


class Migration(migrations.Migration):
    dependencies = [("orders", "0002_nobody_alone")]
    operations = [migrations.RunPython(set_deadlines, migrations.RunPython.noop)]
