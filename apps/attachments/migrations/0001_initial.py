import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("stored_name", apps.core.types.fields.KeyField(max_length=40, unique=True, verbose_name="stored as")),
                ("name", models.CharField(max_length=120, verbose_name="name")),
                ("size", models.PositiveIntegerField(verbose_name="size (bytes)")),
                ("sha256", apps.core.types.fields.KeyField(max_length=64, verbose_name="SHA-256")),
                ("is_public", models.BooleanField(verbose_name="public")),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="created by",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
            ],
            options={
                "verbose_name": "file",
                "verbose_name_plural": "files",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Evidence",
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
                    "attachment_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("EV"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="evidence no.",
                    ),
                ),
                (
                    "task_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="field task"),
                ),
                ("scope_object_type", models.CharField(max_length=32, verbose_name="scope type")),
                ("scope_object_id", models.PositiveBigIntegerField(verbose_name="scope object id")),
                ("storage_type", models.CharField(max_length=32, verbose_name="storage")),
                ("storage_path", models.CharField(max_length=512, verbose_name="stored as")),
                ("original_name", models.CharField(max_length=255, verbose_name="file name")),
                ("mime_type", models.CharField(max_length=100, verbose_name="media type")),
                ("file_ext", models.CharField(max_length=20, verbose_name="file extension")),
                ("file_size", models.PositiveBigIntegerField(verbose_name="size (bytes)")),
                ("content_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="SHA-256")),
                ("business_type", models.CharField(blank=True, max_length=40, verbose_name="target type")),
                ("business_id", models.PositiveBigIntegerField(null=True, verbose_name="target id")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("temporary", "Not submitted yet"),
                            ("bound", "Part of a record"),
                            ("expired", "Cleaned up"),
                            ("deleted", "Discarded"),
                        ],
                        default="temporary",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                ("expires_at", models.DateTimeField(null=True, verbose_name="cleaned up at")),
                ("bound_at", models.DateTimeField(null=True, verbose_name="submitted at")),
                (
                    "merchant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="uploaded by",
                    ),
                ),
            ],
            options={
                "verbose_name": "field photo or video",
                "verbose_name_plural": "field photos and videos",
                "db_table": "eb_farm_evidence_attachment",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["service", "status", "created_at"], name="idx_attachment_owner"),
                    models.Index(fields=["status", "expires_at"], name="idx_attachment_expire"),
                    models.Index(fields=["business_type", "business_id"], name="idx_attachment_business"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("business_id__isnull", False), ("status", "bound")),
                            models.Q(models.Q(("status", "bound"), _negated=True), ("business_id", None)),
                            _connector="OR",
                        ),
                        name="evidence_bound_has_record",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
