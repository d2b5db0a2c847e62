import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Template",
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
                    apps.core.types.fields.KeyField(
                        editable=False, max_length=64, unique=True, verbose_name="message code"
                    ),
                ),
                (
                    "audience",
                    models.CharField(
                        choices=[
                            ("buyer", "Buyer"),
                            ("merchant", "Merchant staff"),
                            ("account_holder", "Buyer or merchant"),
                            ("sellers", "Merchant and platform staff"),
                            ("staff", "Platform staff"),
                        ],
                        editable=False,
                        max_length=16,
                        verbose_name="sent to",
                    ),
                ),
                ("title", models.CharField(max_length=100, verbose_name="message title")),
                ("body", models.TextField(max_length=1000, verbose_name="message text")),
                ("is_active", models.BooleanField(default=True, verbose_name="enabled")),
                ("by_email", models.BooleanField(default=True, verbose_name="also by email")),
                (
                    "wechat_template_id",
                    models.CharField(
                        blank=True,
                        help_text="From the mini-program's subscribe messages. Without it nothing goes to WeChat.",
                        max_length=64,
                        validators=[django.core.validators.RegexValidator("^[A-Za-z0-9_-]+\\Z")],
                        verbose_name="WeChat template id",
                    ),
                ),
                (
                    "wechat_keywords",
                    models.TextField(
                        blank=True,
                        help_text="One a line, such as thing1={goods}",
                        max_length=1000,
                        verbose_name="WeChat keywords",
                    ),
                ),
                ("wechat_page", models.CharField(blank=True, max_length=200, verbose_name="mini-program page to open")),
            ],
            options={
                "verbose_name": "message template",
                "verbose_name_plural": "message templates",
                "default_permissions": ("view", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="NotificationLog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("template_code", apps.core.types.fields.KeyField(max_length=64, verbose_name="message code")),
                (
                    "channel",
                    models.CharField(
                        choices=[("inbox", "Inbox"), ("email", "Email"), ("wechat", "WeChat subscribe message")],
                        max_length=16,
                        verbose_name="sent by way of",
                    ),
                ),
                (
                    "receiver_type",
                    models.CharField(
                        choices=[
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=16,
                        verbose_name="account type",
                    ),
                ),
                ("business_type", models.CharField(max_length=64, verbose_name="target type")),
                ("business_id", models.BigIntegerField(verbose_name="target id")),
                ("business_key", apps.core.types.fields.KeyField(max_length=128, verbose_name="result key")),
                (
                    "content_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="content as sent",
                    ),
                ),
                (
                    "provider_message_id",
                    models.CharField(blank=True, max_length=255, verbose_name="provider's message id"),
                ),
                ("scheduled_at", models.DateTimeField(verbose_name="scheduled for")),
                ("sent_at", models.DateTimeField(null=True, verbose_name="message sent at")),
                ("read_at", models.DateTimeField(null=True, verbose_name="read at")),
                ("retry_count", models.PositiveIntegerField(default=0, verbose_name="retries")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("lease_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("sending", "Being sent"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                (
                    "receiver",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="addressee",
                    ),
                ),
            ],
            options={
                "verbose_name": "message delivery",
                "verbose_name_plural": "message log",
                "db_table": "eb_farm_notification_log",
                "permissions": [("retry_notification", "Resend or drop failed messages")],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["receiver", "channel", "id"], name="idx_notification_inbox"),
                    models.Index(fields=["status", "next_retry_at", "id"], name="idx_notification_due"),
                    models.Index(fields=["business_id", "template_code"], name="idx_notification_subject"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("business_key", "template_code", "receiver", "channel", "receiver_type"),
                        name="uk_notification",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "my messages",
                "proxy": True,
                "default_permissions": ("view",),
                "indexes": [],
                "constraints": [],
            },
            bases=("notifications.notificationlog",),
        ),
    ]
