from decimal import Decimal

import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields
import apps.payments.models.payments


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DailyBill",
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
                    "provider",
                    models.CharField(
                        choices=[("balance", "Balance"), ("wechat", "WeChat Pay"), ("alipay", "Alipay")],
                        max_length=16,
                        verbose_name="payment provider",
                    ),
                ),
                ("account", apps.core.types.fields.KeyField(max_length=64, verbose_name="account at the provider")),
                ("day", models.DateField(verbose_name="bill date")),
                ("line_count", models.PositiveIntegerField(null=True, verbose_name="bill lines")),
                (
                    "paid_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="payments in the bill"
                    ),
                ),
                (
                    "refunded_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="refunds in the bill"
                    ),
                ),
                (
                    "fee_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="fees in the bill"
                    ),
                ),
                ("difference_count", models.PositiveIntegerField(null=True, verbose_name="differences")),
                ("attempt_count", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("next_attempt_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("last_error", models.CharField(blank=True, max_length=255, verbose_name="last error")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("matched", "Agrees with our records"),
                            ("disputed", "Had differences"),
                            ("failed", "Could not be fetched"),
                        ],
                        db_index=True,
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "daily provider bill",
                "verbose_name_plural": "daily provider bills",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("provider", "account", "day"), name="uk_daily_bill")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Payment",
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
                    "payment_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PY"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="payment number",
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=apps.payments.models.payments.purposes, max_length=32, verbose_name="payment for"
                    ),
                ),
                ("source_id", models.BigIntegerField(verbose_name="source id")),
                ("source_no", models.CharField(db_index=True, max_length=32, verbose_name="source no.")),
                ("subject", models.CharField(max_length=40, verbose_name="shown to the payer as")),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("balance", "Balance"),
                            ("free", "Nothing to pay"),
                            ("wechat_mini", "WeChat Pay, mini-program"),
                            ("wechat_h5", "WeChat Pay, mobile web"),
                            ("wechat_qr", "WeChat Pay, QR code"),
                            ("alipay_wap", "Alipay, mobile web"),
                            ("alipay_qr", "Alipay, QR code"),
                        ],
                        max_length=16,
                        verbose_name="payment method",
                    ),
                ),
                (
                    "provider",
                    models.CharField(
                        choices=[("balance", "Balance"), ("wechat", "WeChat Pay"), ("alipay", "Alipay")],
                        max_length=16,
                        verbose_name="payment provider",
                    ),
                ),
                (
                    "account",
                    apps.core.types.fields.KeyField(blank=True, max_length=64, verbose_name="account at the provider"),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                (
                    "refunded_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="refunded or being refunded",
                    ),
                ),
                ("accepted", models.BooleanField(default=False, verbose_name="accepted by its source")),
                ("expires_at", models.DateTimeField(verbose_name="pay before")),
                ("close_at", models.DateTimeField(verbose_name="closes at")),
                ("launched_at", models.DateTimeField(null=True, verbose_name="sent to the provider at")),
                ("paid_at", models.DateTimeField(null=True, verbose_name="paid at")),
                (
                    "transaction_id",
                    apps.core.types.fields.KeyField(
                        max_length=64, null=True, verbose_name="provider's transaction no."
                    ),
                ),
                ("check_count", models.PositiveIntegerField(default=0, verbose_name="times asked")),
                ("checked_at", models.DateTimeField(null=True, verbose_name="last asked at")),
                ("next_check_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("last_error", models.CharField(blank=True, max_length=255, verbose_name="last error")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Unpaid"),
                            ("succeeded", "Paid"),
                            ("closed", "Closed"),
                            ("unresolved", "Outcome unknown"),
                        ],
                        default="pending",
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
                        related_name="payment",
                        to="wallets.bill",
                        verbose_name="wallet bill",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "payment record",
                "verbose_name_plural": "payment records",
                "permissions": [("resolve_payment", "Ask providers about payments, and close unresolved ones")],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["transaction_id"], name="payments_pa_transac_8e9d99_idx"),
                    models.Index(fields=["purpose", "source_id"], name="idx_payment_source"),
                    models.Index(fields=["status", "next_check_at", "id"], name="idx_payment_chase"),
                    models.Index(fields=["provider", "paid_at"], name="idx_payment_day"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("provider", "transaction_id"), name="uk_payment_transaction"),
                    models.CheckConstraint(
                        condition=models.Q(("refunded_amount__gte", 0), ("refunded_amount__lte", models.F("amount"))),
                        name="refunds_within_payment",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OnlineTopUp",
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
                    "top_up_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("OT"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="top-up no.",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("expires_at", models.DateTimeField(verbose_name="pay before")),
                (
                    "status",
                    models.CharField(
                        choices=[("unpaid", "Unpaid"), ("succeeded", "Credited"), ("cancelled", "Cancelled")],
                        default="unpaid",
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
                        related_name="online_top_up",
                        to="wallets.bill",
                        verbose_name="wallet bill",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="online_top_ups",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
                (
                    "payment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="payments.payment",
                        verbose_name="payment record",
                    ),
                ),
            ],
            options={
                "verbose_name": "online top-up",
                "verbose_name_plural": "online top-ups",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "expires_at", "id"], name="idx_online_top_up_lapse")],
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="online_top_up_positive")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Refund",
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
                    "refund_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RF"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="refund number",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("origin_id", models.BigIntegerField(null=True, verbose_name="source id")),
                ("origin_no", models.CharField(db_index=True, max_length=32, verbose_name="source no.")),
                ("reason", models.CharField(max_length=255, verbose_name="reason")),
                (
                    "provider_refund_id",
                    apps.core.types.fields.KeyField(blank=True, max_length=64, verbose_name="provider's refund no."),
                ),
                (
                    "accepted_at",
                    models.DateTimeField(db_index=True, null=True, verbose_name="accepted by the provider at"),
                ),
                ("succeeded_at", models.DateTimeField(null=True, verbose_name="refund completed at")),
                ("closed_by_provider", models.BooleanField(default=False, verbose_name="closed by the provider")),
                ("manual_reference", models.CharField(blank=True, max_length=64, verbose_name="transfer reference")),
                ("attempt_count", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("next_attempt_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("last_error", models.CharField(blank=True, max_length=255, verbose_name="last error")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "To be sent"),
                            ("processing", "Processing"),
                            ("succeeded", "Succeeded"),
                            ("manual_required", "Needs a person"),
                        ],
                        default="pending",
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
                        related_name="refund",
                        to="wallets.bill",
                        verbose_name="wallet bill",
                    ),
                ),
                (
                    "payment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="payments.payment",
                        verbose_name="payment record",
                    ),
                ),
            ],
            options={
                "verbose_name": "payment refund",
                "verbose_name_plural": "payment refunds",
                "permissions": [("resolve_refund", "Retry or settle refunds that need a person")],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "next_attempt_at", "id"], name="idx_refund_due")],
                "constraints": [
                    models.UniqueConstraint(fields=("payment", "origin_id"), name="uk_refund_origin"),
                    models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="refund_not_negative"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Discrepancy",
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
                    "provider",
                    models.CharField(
                        choices=[("balance", "Balance"), ("wechat", "WeChat Pay"), ("alipay", "Alipay")],
                        max_length=16,
                        verbose_name="payment provider",
                    ),
                ),
                ("number", apps.core.types.fields.KeyField(max_length=64, verbose_name="payment or refund number")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("not_ours", "We have no such number"),
                            ("not_recorded", "Done at the provider, but not here"),
                            ("not_in_bill", "Missing from the provider's bill"),
                            ("amount", "The amounts differ"),
                            ("transaction", "The transaction numbers conflict"),
                            ("refunded_twice", "Refunded by hand and by the provider"),
                            ("unchecked", "Refunded by hand while the provider gave no answer"),
                        ],
                        max_length=16,
                        verbose_name="difference",
                    ),
                ),
                (
                    "our_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="our amount"
                    ),
                ),
                (
                    "their_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="provider's amount"
                    ),
                ),
                ("their_id", models.CharField(blank=True, max_length=64, verbose_name="provider's transaction no.")),
                ("explanation", models.TextField(blank=True, verbose_name="explanation")),
                (
                    "status",
                    models.CharField(
                        choices=[("unresolved", "To be looked into"), ("settled", "Explained")],
                        db_index=True,
                        default="unresolved",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "daily_bill",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="payments.dailybill",
                        verbose_name="daily provider bill",
                    ),
                ),
                (
                    "settled_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="explained by",
                    ),
                ),
                (
                    "payment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="payments.payment",
                        verbose_name="payment record",
                    ),
                ),
                (
                    "refund",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="payments.refund",
                        verbose_name="payment refund",
                    ),
                ),
            ],
            options={
                "verbose_name": "payment difference",
                "verbose_name_plural": "payment differences",
                "permissions": [("reconcile", "Reconcile daily bills and explain differences")],
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("provider", "number", "kind"), name="uk_discrepancy")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
