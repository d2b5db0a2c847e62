import datetime
from decimal import Decimal

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.background.models
import apps.core.clock
import apps.core.dictionary.models
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DemoClock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("offset", models.DurationField(default=datetime.timedelta)),
                ("complete", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Platform",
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
                    "unpaid_order_minutes",
                    models.PositiveSmallIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="unpaid orders lapse after (minutes)",
                    ),
                ),
                (
                    "auto_receipt_days",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="receipt confirms itself after (days)",
                    ),
                ),
                (
                    "after_sale_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[django.core.validators.MaxValueValidator(90)],
                        verbose_name="after-sale period of normal orders (days)",
                    ),
                ),
                (
                    "auto_posting_limit",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("1000.00"),
                        help_text="For activities published from now on.",
                        max_digits=14,
                        verbose_name="ledger rows post without review up to",
                    ),
                ),
            ],
            options={
                "verbose_name": "business defaults",
                "verbose_name_plural": "business defaults",
                "default_permissions": ("view", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Switch",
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
                    "code",
                    models.CharField(
                        choices=[
                            ("shop", "Shop"),
                            ("cloud", "Cloud warehouse"),
                            ("farm", "Land rental and adoption"),
                            ("overseas", "Overseas warehousing"),
                            ("writing", "All changes (off means read-only maintenance)"),
                        ],
                        max_length=16,
                        unique=True,
                        verbose_name="what it switches",
                    ),
                ),
                ("notice", models.CharField(blank=True, max_length=200, verbose_name="what users are told")),
                (
                    "status",
                    models.CharField(
                        choices=[("enabled", "Switched on"), ("disabled", "Switched off")],
                        default="enabled",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "feature switch",
                "verbose_name_plural": "feature switches",
                "permissions": [("flip_switch", "Switch business lines and maintenance on and off")],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AuditLog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "operator_type",
                    models.CharField(
                        choices=[
                            ("system", "System"),
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=16,
                        verbose_name="operator type",
                    ),
                ),
                (
                    "operator_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="operator"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                ("action_code", models.CharField(max_length=64, verbose_name="operation")),
                ("target_type", models.CharField(blank=True, max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(null=True, verbose_name="target id")),
                (
                    "before_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="before",
                    ),
                ),
                (
                    "after_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="after",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("request_id", models.CharField(blank=True, max_length=128, verbose_name="request key")),
                ("trace_id", models.CharField(max_length=32, verbose_name="trace id")),
                ("ip", models.CharField(blank=True, max_length=45, verbose_name="IP address")),
                ("user_agent", models.CharField(blank=True, max_length=255, verbose_name="client")),
            ],
            options={
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit log",
                "db_table": "eb_farm_audit_log",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["target_type", "target_id"], name="idx_audit_target")],
            },
        ),
        migrations.CreateModel(
            name="ConsumeLog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("retry_count", models.PositiveIntegerField(default=0, verbose_name="retries")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                ("event_id", apps.core.types.fields.KeyField(max_length=32, verbose_name="event id")),
                ("consumer_name", apps.core.types.fields.KeyField(max_length=64, verbose_name="consumer")),
                ("event_type", models.CharField(max_length=64, verbose_name="event")),
                ("event_version", models.PositiveSmallIntegerField(verbose_name="event version")),
                ("started_at", models.DateTimeField(verbose_name="started at")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished at")),
                ("duration_ms", models.PositiveIntegerField(default=0, verbose_name="duration (ms)")),
                ("result_business_key", models.CharField(blank=True, max_length=128, verbose_name="result key")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("processing", "Processing"),
                            ("succeeded", "Succeeded"),
                            ("retry_pending", "Waiting for a retry"),
                            ("failed", "Failed"),
                            ("ignored", "Ignored"),
                        ],
                        default="processing",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "event delivery",
                "verbose_name_plural": "event deliveries",
                "db_table": "eb_farm_event_consume_log",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("event_id", "consumer_name"), name="uk_event_consumer")
                ],
            },
        ),
        migrations.CreateModel(
            name="Freeze",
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
                ("target_type", models.CharField(max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "flag",
                    models.CharField(
                        choices=[
                            ("allocation", "Allocating and selling"),
                            ("shipping", "Shipping and handing over"),
                            ("posting", "Settling and posting"),
                        ],
                        max_length=16,
                        verbose_name="what is frozen",
                    ),
                ),
                ("source_type", models.CharField(blank=True, max_length=64, verbose_name="source type")),
                ("source_id", models.BigIntegerField(default=0, verbose_name="source id")),
                ("reason", models.CharField(max_length=255, verbose_name="reason")),
                (
                    "placed_by_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="frozen by"),
                ),
                (
                    "lifted_by_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="unfrozen by"),
                ),
                ("lifted_at", models.DateTimeField(null=True, verbose_name="unfrozen at")),
                (
                    "live_key",
                    apps.core.types.fields.KeyField(max_length=191, null=True, unique=True, verbose_name="unique key"),
                ),
            ],
            options={
                "verbose_name": "freeze",
                "verbose_name_plural": "freezes",
                "db_table": "eb_farm_freeze",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["target_type", "flag", "lifted_at", "target_id"], name="idx_freeze_target"),
                    models.Index(fields=["source_type", "source_id"], name="idx_freeze_source"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="IdempotencyRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("operation_code", apps.core.types.fields.KeyField(max_length=64, verbose_name="operation")),
                (
                    "actor_type",
                    models.CharField(
                        choices=[
                            ("system", "System"),
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=16,
                        verbose_name="operator type",
                    ),
                ),
                ("actor_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="operator")),
                ("request_id", apps.core.types.fields.KeyField(max_length=128, verbose_name="request key")),
                ("request_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="request hash")),
                ("response_status", models.PositiveSmallIntegerField(null=True, verbose_name="response status")),
                (
                    "response_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        null=True,
                        verbose_name="response",
                    ),
                ),
                ("target_type", models.CharField(blank=True, max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(null=True, verbose_name="target id")),
                ("result_type", models.CharField(blank=True, max_length=64, verbose_name="result type")),
                ("result_id", models.BigIntegerField(null=True, verbose_name="result id")),
                ("locked_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                ("expired_at", models.DateTimeField(verbose_name="kept until")),
                (
                    "status",
                    models.CharField(
                        choices=[("processing", "Processing"), ("succeeded", "Succeeded")],
                        default="processing",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "idempotency record",
                "verbose_name_plural": "idempotency records",
                "db_table": "eb_farm_idempotency_record",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("operation_code", "actor_type", "actor_id", "request_id"), name="uk_idempotency_request"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="JobRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("retry_count", models.PositiveIntegerField(default=0, verbose_name="retries")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                ("lease_owner", models.CharField(blank=True, max_length=64, verbose_name="lease owner")),
                ("lease_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                ("job_name", apps.core.types.fields.KeyField(max_length=64, verbose_name="job")),
                ("run_key", apps.core.types.fields.KeyField(max_length=64, verbose_name="run key")),
                (
                    "running_job",
                    apps.core.types.fields.KeyField(max_length=64, null=True, unique=True, verbose_name="running job"),
                ),
                ("scheduled_for", models.DateTimeField(verbose_name="scheduled for")),
                ("timezone", models.CharField(max_length=64, verbose_name="time zone")),
                ("shard_key", models.CharField(default="all", max_length=32, verbose_name="shard")),
                (
                    "selector_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="selection",
                    ),
                ),
                ("cursor_value", models.BigIntegerField(default=0, verbose_name="cursor")),
                ("timeout_at", models.DateTimeField(verbose_name="stops at")),
                ("scanned_count", models.PositiveIntegerField(default=0, verbose_name="scanned")),
                ("success_count", models.PositiveIntegerField(default=0, verbose_name="succeeded")),
                ("failed_count", models.PositiveIntegerField(default=0, verbose_name="failed")),
                ("started_at", models.DateTimeField(verbose_name="started at")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("succeeded", "Succeeded"),
                            ("partly_failed", "Partly failed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "job run",
                "verbose_name_plural": "job runs",
                "db_table": "eb_farm_job_run",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "lease_until", "id"], name="idx_job_lease")],
                "constraints": [models.UniqueConstraint(fields=("job_name", "run_key"), name="uk_job_run")],
            },
        ),
        migrations.CreateModel(
            name="Operation",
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
                    "operation_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("BG"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="operation no.",
                    ),
                ),
                (
                    "operation_type",
                    models.CharField(
                        choices=[
                            ("export", "Export"),
                            ("import_preview", "Import preview"),
                            ("import", "Import"),
                            ("bulk_command", "Bulk action"),
                            ("verify", "Check of the books"),
                            ("recalculate_preview", "Recalculation preview"),
                            ("recalculate", "Recalculation"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                ("target_type", models.CharField(blank=True, max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(null=True, verbose_name="target id")),
                (
                    "arguments",
                    apps.core.types.fields.SnapshotField(
                        blank=True, default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                ("trace_id", models.CharField(blank=True, max_length=32, verbose_name="trace id")),
                ("language", models.CharField(max_length=16)),
                (
                    "requested_by_type",
                    models.CharField(
                        choices=[
                            ("system", "System"),
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=16,
                        verbose_name="operator type",
                    ),
                ),
                (
                    "requested_by_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="requested by"),
                ),
                ("merchant_id", apps.core.types.fields.RefField(blank=True, db_index=True, null=True)),
                ("progress_total", models.PositiveIntegerField(default=0, verbose_name="to do")),
                ("progress_done", models.PositiveIntegerField(default=0, verbose_name="done so far")),
                ("success_count", models.PositiveIntegerField(default=0, verbose_name="succeeded")),
                ("failure_count", models.PositiveIntegerField(default=0, verbose_name="failed")),
                ("current_step", models.CharField(blank=True, max_length=100, verbose_name="current step")),
                (
                    "findings",
                    apps.core.types.fields.SnapshotField(
                        blank=True, default=list, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                ("result_summary", models.CharField(blank=True, max_length=255, verbose_name="result")),
                ("source_file_id", apps.core.types.fields.RefField(blank=True, db_index=True, null=True)),
                ("result_file_id", apps.core.types.fields.RefField(blank=True, db_index=True, null=True)),
                ("files_expire_at", models.DateTimeField(db_index=True, null=True, verbose_name="files kept until")),
                ("error_code", models.CharField(blank=True, max_length=64, verbose_name="last error code")),
                ("error_message", models.TextField(blank=True, verbose_name="last error")),
                ("attempt_count", models.PositiveSmallIntegerField(default=0, verbose_name="attempts")),
                ("lease_owner", models.CharField(blank=True, max_length=64, verbose_name="lease owner")),
                ("lease_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("started_at", models.DateTimeField(null=True, verbose_name="started at")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("partly_failed", "Partly failed"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "background operation",
                "verbose_name_plural": "background operations",
                "db_table": "eb_farm_async_operation",
                "permissions": [
                    ("export_lists", "Export lists"),
                    ("verify_books", "Check the books"),
                    ("recalculate_summaries", "Recalculate summaries"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["status", "next_retry_at", "id"], name="idx_operation_due"),
                    models.Index(fields=["operation_type", "id"], name="idx_operation_type"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "progress_done",
                                django.db.models.expressions.CombinedExpression(
                                    models.F("success_count"), "+", models.F("failure_count")
                                ),
                            )
                        ),
                        name="operation_progress",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OutboxEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("retry_count", models.PositiveIntegerField(default=0, verbose_name="retries")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                ("lease_owner", models.CharField(blank=True, max_length=64, verbose_name="lease owner")),
                ("lease_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                (
                    "event_id",
                    apps.core.types.fields.KeyField(
                        default=apps.core.background.models.new_event_id,
                        max_length=32,
                        unique=True,
                        verbose_name="event id",
                    ),
                ),
                ("event_type", models.CharField(max_length=64, verbose_name="event")),
                ("event_version", models.PositiveSmallIntegerField(default=1, verbose_name="event version")),
                ("aggregate_type", models.CharField(max_length=64, verbose_name="target type")),
                ("aggregate_id", models.BigIntegerField(verbose_name="target id")),
                ("trace_id", models.CharField(max_length=32, verbose_name="trace id")),
                ("source", models.CharField(max_length=16, verbose_name="source")),
                (
                    "payload",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="payload",
                    ),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                ("published_at", models.DateTimeField(null=True, verbose_name="delivered at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("delivering", "Delivering"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                            ("void", "Void"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "outbox event",
                "verbose_name_plural": "outbox events",
                "db_table": "eb_farm_domain_outbox",
                "permissions": [("retry_outboxevent", "Retry or void failed events")],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "next_retry_at", "id"], name="idx_outbox_due")],
            },
        ),
        migrations.CreateModel(
            name="StateTransition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "operator_type",
                    models.CharField(
                        choices=[
                            ("system", "System"),
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=16,
                        verbose_name="operator type",
                    ),
                ),
                (
                    "operator_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="operator"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                ("aggregate_type", models.CharField(max_length=64, verbose_name="target type")),
                ("aggregate_id", models.BigIntegerField(verbose_name="target id")),
                ("from_status", models.CharField(max_length=32, verbose_name="from status")),
                ("to_status", models.CharField(max_length=32, verbose_name="to status")),
                ("event_code", models.CharField(max_length=64, verbose_name="event")),
                ("operation_code", models.CharField(max_length=64, verbose_name="operation")),
                ("aggregate_version", models.PositiveIntegerField(verbose_name="version")),
                ("idempotency_key", apps.core.types.fields.KeyField(max_length=128, verbose_name="result key")),
                ("reason_code", models.CharField(blank=True, max_length=32, verbose_name="reason code")),
                ("reason_snapshot", models.TextField(blank=True, verbose_name="reason")),
            ],
            options={
                "verbose_name": "state transition",
                "verbose_name_plural": "state transitions",
                "db_table": "eb_farm_state_transition",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("aggregate_type", "aggregate_id", "idempotency_key"), name="uk_transition"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Term",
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
                    "group",
                    models.CharField(
                        choices=apps.core.dictionary.models.groups, max_length=40, verbose_name="word list"
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        help_text="What the API calls it, such as grafting. It cannot be changed later.",
                        max_length=40,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z][a-z0-9_]*\\Z", "Use small letters, digits and underscores."
                            )
                        ],
                        verbose_name="code",
                    ),
                ),
                ("name", models.CharField(max_length=40, verbose_name="name")),
                ("english_name", models.CharField(blank=True, max_length=60, verbose_name="English name")),
                (
                    "position",
                    models.PositiveSmallIntegerField(
                        default=500, help_text="Lowest first.", verbose_name="place in the list"
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Records that already use it keep it either way.",
                        verbose_name="offered",
                    ),
                ),
            ],
            options={
                "verbose_name": "dictionary entry",
                "verbose_name_plural": "dictionary",
                "db_table": "eb_farm_dictionary",
                "default_permissions": ("view", "add", "change"),
                "constraints": [models.UniqueConstraint(fields=("group", "name"), name="uk_dictionary_name")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("object_pk", models.CharField(max_length=255, verbose_name="object ID")),
                ("valid_from", models.DateTimeField()),
                ("valid_to", models.DateTimeField(blank=True, null=True)),
                (
                    "content_type",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="contenttypes.contenttype"),
                ),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
                "indexes": [models.Index(fields=["content_type", "object_pk"], name="core_grant_content_f2bc01_idx")],
                "unique_together": {("user", "permission", "object_pk")},
            },
        ),
    ]
