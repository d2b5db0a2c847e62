import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    dependencies = [
        ("resources", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="warehouse",
            options={
                "default_permissions": ("view", "add", "change"),
                "permissions": [("manage_operators", "Add and remove a warehouse's operators")],
                "verbose_name": "overseas warehouse",
                "verbose_name_plural": "overseas warehouses",
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "updated_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="updated at"),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False, verbose_name="version")),
                (
                    "name",
                    models.CharField(
                        help_text="The system that will use it, such as “Order sync”.",
                        max_length=50,
                        verbose_name="name",
                    ),
                ),
                (
                    "access",
                    models.CharField(
                        choices=[("read", "Read only"), ("write", "Read and write")],
                        default="read",
                        max_length=8,
                        verbose_name="what it may do",
                    ),
                ),
                ("beginning", models.CharField(max_length=12, verbose_name="begins with")),
                ("digest", apps.core.types.fields.KeyField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField(null=True, verbose_name="valid until")),
                ("last_used_at", models.DateTimeField(null=True, verbose_name="last used at")),
                ("last_used_ip", models.CharField(blank=True, max_length=45, verbose_name="last used from")),
                (
                    "status",
                    models.CharField(
                        choices=[("enabled", "Enabled"), ("revoked", "Revoked")],
                        default="enabled",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="api_keys",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="created by",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="api_keys",
                        to="resources.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
                "permissions": [("manage_apikey", "Make and revoke API keys")],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
