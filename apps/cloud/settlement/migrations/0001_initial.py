from decimal import Decimal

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
        ("activities", "0001_initial"),
        ("catalog", "0001_initial"),
        ("purchases", "0001_initial"),
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LedgerRow",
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
                    "ledger_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("LG"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="ledger no.",
                    ),
                ),
                (
                    "pickup_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="pickup"),
                ),
                (
                    "ledger_type",
                    models.CharField(
                        choices=[
                            ("principal", "Principal"),
                            ("profit", "Profit"),
                            ("buyback", "Buyback payment"),
                            ("credit_adjustment", "Credit adjustment"),
                            ("debit_reversal", "Debit reversal"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                (
                    "counts_as",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("principal", "Principal"),
                            ("profit", "Profit"),
                            ("buyback", "Buyback payment"),
                            ("credit_adjustment", "Credit adjustment"),
                            ("debit_reversal", "Debit reversal"),
                        ],
                        max_length=32,
                        verbose_name="counts as",
                    ),
                ),
                (
                    "milestone",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("0", "0%"),
                            ("25", "25%"),
                            ("50", "50%"),
                            ("75", "75%"),
                            ("100", "100%"),
                            ("final", "Final"),
                        ],
                        max_length=8,
                        verbose_name="milestone",
                    ),
                ),
                (
                    "direction",
                    models.CharField(
                        choices=[("credit", "Credit"), ("debit", "Debit")],
                        default="credit",
                        max_length=8,
                        verbose_name="direction",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                (
                    "cumulative_effective_qty",
                    models.DecimalField(
                        decimal_places=6, default=Decimal("0"), max_digits=20, verbose_name="share of units resold"
                    ),
                ),
                (
                    "cumulative_due_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="due in all"),
                ),
                (
                    "historical_ledger_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="in earlier rows"),
                ),
                (
                    "pending_posting_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="of which not yet posted"
                    ),
                ),
                (
                    "rounding_adjustment_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="rounding at the end"
                    ),
                ),
                ("calculation_version", models.PositiveIntegerField(default=1, verbose_name="calculation version")),
                (
                    "calculation_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="calculation",
                    ),
                ),
                (
                    "platform_cost_policy_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="who bears operating costs",
                    ),
                ),
                (
                    "ledger_status",
                    models.CharField(
                        choices=[
                            ("pending_check", "To be checked"),
                            ("postable", "Ready to post"),
                            ("pending_review", "Awaiting review"),
                            ("frozen", "Frozen"),
                            ("settled", "Settled"),
                            ("reversed", "Reversed"),
                            ("void", "Void"),
                            ("written_off", "Debt written off"),
                        ],
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "status_before_freeze",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pending_check", "To be checked"),
                            ("postable", "Ready to post"),
                            ("pending_review", "Awaiting review"),
                            ("frozen", "Frozen"),
                            ("settled", "Settled"),
                            ("reversed", "Reversed"),
                            ("void", "Void"),
                            ("written_off", "Debt written off"),
                        ],
                        max_length=32,
                        verbose_name="status before the freeze",
                    ),
                ),
                (
                    "posting_status",
                    models.CharField(
                        choices=[
                            ("unposted", "Not posted"),
                            ("processing", "Processing"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("recovery_pending", "Awaiting recovery"),
                        ],
                        default="unposted",
                        max_length=16,
                        verbose_name="posting status",
                    ),
                ),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("settled_at", models.DateTimeField(null=True, verbose_name="settled at")),
                (
                    "balance_bill",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger_row",
                        to="wallets.bill",
                        verbose_name="wallet bill",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger_rows",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "corrects",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrections",
                        to="settlement.ledgerrow",
                        verbose_name="corrects",
                    ),
                ),
                (
                    "holding",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger_rows",
                        to="purchases.holding",
                        verbose_name="holding",
                    ),
                ),
                (
                    "posting",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger_row",
                        to="wallets.financialposting",
                        verbose_name="posting",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger_rows",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "ledger row",
                "verbose_name_plural": "consignment ledger",
                "db_table": "eb_farm_cloud_user_ledger",
                "permissions": [
                    ("review_ledger", "Review large ledger rows"),
                    ("freeze_settlement", "Freeze batches, holdings and ledger rows"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["created_at"], name="eb_farm_clo_created_d3215a_idx"),
                    models.Index(fields=["ledger_type"], name="eb_farm_clo_ledger__d02a58_idx"),
                    models.Index(fields=["posting_status"], name="eb_farm_clo_posting_7e54cd_idx"),
                    models.Index(fields=["milestone"], name="eb_farm_clo_milesto_23863c_idx"),
                    models.Index(fields=["ledger_status", "id"], name="idx_ledger_status"),
                ],
                "constraints": [models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="ledger_positive")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OperatingCost",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "cost_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("CS"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="cost no.",
                    ),
                ),
                (
                    "cost_type",
                    models.CharField(
                        choices=[
                            ("warehousing", "Warehousing"),
                            ("logistics", "Logistics"),
                            ("marketing", "Marketing"),
                            ("other", "Other costs"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("remark", models.TextField(verbose_name="remark")),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="operating_costs",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="created by",
                    ),
                ),
                (
                    "reverses",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="settlement.operatingcost",
                        verbose_name="reverses",
                    ),
                ),
            ],
            options={
                "verbose_name": "operating cost",
                "verbose_name_plural": "operating costs",
                "permissions": [("record_cost", "Record operating costs")],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Buyback",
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
                    "buyback_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("BY"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="buyback no.",
                    ),
                ),
                (
                    "pickup_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="pickup"),
                ),
                (
                    "remaining_equivalent_qty",
                    models.DecimalField(
                        decimal_places=6, default=Decimal("0"), max_digits=20, verbose_name="share of units unsold"
                    ),
                ),
                ("physical_qty", apps.core.types.fields.UnitsField(verbose_name="units into platform stock")),
                (
                    "unit_principal",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="flash price"),
                ),
                ("buyback_rate", apps.core.types.fields.RateField(verbose_name="buyback rate")),
                (
                    "buyback_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="buyback amount"),
                ),
                (
                    "payable_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="to pay, after withholding"
                    ),
                ),
                (
                    "calculation_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="calculation",
                    ),
                ),
                ("calculation_version", models.PositiveIntegerField(default=1, verbose_name="calculation version")),
                ("prepared_at", models.DateTimeField(verbose_name="calculated at")),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("review_remark", models.TextField(blank=True, verbose_name="review remark")),
                ("executed_at", models.DateTimeField(null=True, verbose_name="executed at")),
                ("failure_step", models.CharField(blank=True, max_length=64, verbose_name="failed step")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("prepared", "Prepared"),
                            ("pending_review", "Awaiting review"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("executing", "Executing"),
                            ("execution_failed", "Execution failed"),
                            ("posting_pending", "Executed, not yet posted"),
                            ("succeeded", "Succeeded"),
                            ("frozen", "Frozen"),
                            ("void", "Void"),
                        ],
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="buybacks",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "executed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="executed by",
                    ),
                ),
                (
                    "holding",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="buyback",
                        to="purchases.holding",
                        verbose_name="holding",
                    ),
                ),
                (
                    "platform_stock_flow",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="buybacks",
                        to="catalog.stockflow",
                        verbose_name="SKU stock flow",
                    ),
                ),
                (
                    "prepared_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="recalculated by",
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
                    "target_platform_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="buyback product",
                    ),
                ),
                (
                    "target_platform_sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="buyback SKU",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
                (
                    "ledger",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="buyback",
                        to="settlement.ledgerrow",
                        verbose_name="ledger row",
                    ),
                ),
            ],
            options={
                "verbose_name": "buyback",
                "verbose_name_plural": "buybacks",
                "db_table": "eb_farm_cloud_buyback",
                "permissions": [
                    ("review_buyback", "Review buybacks"),
                    ("recalculate_buyback", "Recalculate buybacks"),
                    ("execute_buyback", "Execute approved buybacks"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "batch"], name="idx_buyback_status")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
