from django.db import migrations, models


class Migration(migrations.Migration):
    """No table changes: `stored` becomes the grants' default manager."""

    dependencies = [("core", "0002_nobody_alone")]

    operations = [migrations.AlterModelManagers(name="grant", managers=[("stored", models.Manager())])]
