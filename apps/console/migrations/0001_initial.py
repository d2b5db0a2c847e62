import django.core.serializers.json
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Upgrade",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("release", models.CharField(max_length=32, verbose_name="release number")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("install", "First installation"),
                            ("online", "Upgrade while the shop runs"),
                            ("offline", "Upgrade in maintenance"),
                            ("rollback", "Return to an earlier release"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("scripts", models.TextField(blank=True, verbose_name="scripts, and how far each can be undone")),
                ("executor", models.CharField(max_length=100, verbose_name="carried out by")),
                ("rollback_point", models.CharField(blank=True, max_length=255, verbose_name="rollback point")),
                (
                    "closed",
                    apps.core.types.fields.SnapshotField(
                        blank=True, default=list, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                ("verify_summary", models.CharField(blank=True, max_length=255, verbose_name="verification summary")),
                ("findings", models.TextField(blank=True, verbose_name="what was found")),
                ("started_at", models.DateTimeField(verbose_name="started at")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished at")),
                (
                    "status",
                    models.CharField(
                        choices=[("running", "Running"), ("succeeded", "Succeeded"), ("failed", "Failed")],
                        default="running",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "upgrade record",
                "verbose_name_plural": "upgrade records",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="BuyerNote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("text", models.TextField(max_length=1000, verbose_name="text of the note")),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="noted by",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="support_notes",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "note on a buyer",
                "verbose_name_plural": "notes on buyers",
                "permissions": [("write_buyernote", "Write notes on buyers")],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="ImportedRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("source_table", apps.core.types.fields.KeyField(max_length=64)),
                ("source_key", apps.core.types.fields.KeyField(max_length=128)),
                ("source_hash", apps.core.types.fields.KeyField(max_length=64)),
                ("target_id", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("source_table", "source_key"), name="uk_imported_row")],
            },
        ),
        migrations.CreateModel(
            name="GoodwillCredit",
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
                    "credit_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("GW"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="goodwill credit no.",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("reason", models.TextField(verbose_name="reason")),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("review_remark", models.TextField(blank=True, verbose_name="review remark")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Awaiting review"),
                            ("succeeded", "Credited"),
                            ("rejected", "Rejected"),
                        ],
                        db_index=True,
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "bill",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="goodwill_credit",
                        to="wallets.bill",
                        verbose_name="wallet bill",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="goodwill_credits",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="requested by",
                    ),
                ),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewed by",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="goodwill_credits",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "goodwill credit",
                "verbose_name_plural": "goodwill credits",
                "permissions": [
                    ("request_goodwill", "Request goodwill credits"),
                    ("review_goodwill", "Review goodwill credits"),
                ],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="goodwill_positive")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
