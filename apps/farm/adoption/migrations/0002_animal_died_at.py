from django.db import migrations, models
from django.db.models import F


def date_earlier_deaths(apps, schema_editor):
    """Recording its death is as a rule the last change of an animal."""
    animals = apps.get_model("adoption", "Animal").objects.using(schema_editor.connection.alias)
    animals.filter(status="dead").update(died_at=F("updated_at"))


class Migration(migrations.Migration):
    dependencies = [("adoption", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="animal",
            name="died_at",
            field=models.DateTimeField(editable=False, null=True, verbose_name="died at"),
        ),
        migrations.RunPython(date_earlier_deaths, migrations.RunPython.noop),
    ]
