from django.db import migrations
from django.db.models import Sum

import apps.core.types.fields


def fill_waiting_counts(registry, schema_editor):
    """They kept only the difference to the hold of that moment, which the flows since then give back."""
    alias = schema_editor.connection.alias
    flows = registry.get_model("inventory", "Flow").objects.using(alias)
    for count in registry.get_model("inventory", "Count").objects.using(alias).filter(status="PENDING"):
        since = flows.filter(position=count.position_id, occurred_at__gt=count.created_at)
        held_then = count.position.hold_qty - since.aggregate(units=Sum("hold_change", default=0))["units"]
        count.held_qty = max(0, held_then + count.hold_change)
        count.save(update_fields=["held_qty"])


class Migration(migrations.Migration):
    dependencies = [("inventory", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="count",
            name="held_qty",
            field=apps.core.types.fields.UnitsField(null=True, verbose_name="counted on hold"),
        ),
        migrations.RunPython(fill_waiting_counts, migrations.RunPython.noop),
    ]
