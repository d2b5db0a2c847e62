from typing import Any

from django.db import migrations, models

SUFFIXES = ("（回购）", "（平台承接）", " (bought back)", " (acquired)")


def mark_generated(apps: Any, schema_editor: Any) -> None:
    """By their kind of stock, or by the name that they were given. A renamed one counts as ordinary goods."""
    named = models.Q(*(("name__endswith", suffix) for suffix in SUFFIXES), _connector=models.Q.OR)
    products = apps.get_model("catalog", "Product").objects
    generated = products.filter(named | models.Q(skus__stock_source="cloud_only"), merchant__is_platform=True)
    products.filter(pk__in=list(generated.values_list("pk", flat=True))).update(is_generated=True)


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="product",
            name="is_generated",
            field=models.BooleanField(
                default=False, editable=False, verbose_name="made for resale, buyback or acquisition"
            ),
        ),
        migrations.RunPython(mark_generated, migrations.RunPython.noop),
    ]
