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
        ("accounts", "0001_initial"),
        ("activities", "0001_initial"),
        ("attachments", "0001_initial"),
        ("purchases", "0001_initial"),
        ("settlement", "0001_initial"),
        ("supply", "0001_initial"),
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Statement",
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
                    "statement_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("ST"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="statement no.",
                    ),
                ),
                ("period_start", models.DateTimeField(verbose_name="period starts at")),
                ("period_end", models.DateTimeField(verbose_name="period ends at")),
                ("ledger_count", models.PositiveIntegerField(default=0, verbose_name="number of payables")),
                (
                    "gross_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="before deductions"
                    ),
                ),
                (
                    "deduction_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="deductions"
                    ),
                ),
                (
                    "settle_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="amount payable"
                    ),
                ),
                ("generated_at", models.DateTimeField(null=True, verbose_name="drawn up at")),
                ("posted_at", models.DateTimeField(null=True, verbose_name="posted at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("building", "Being drawn up"),
                            ("posting_pending", "Drawn up, not yet posted"),
                            ("posting_failed", "Posting failed"),
                            ("recovery_pending", "Awaiting recovery"),
                            ("settled", "Settled"),
                            ("written_off", "Debt written off"),
                        ],
                        db_index=True,
                        default="building",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "financial_record",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="statement",
                        to="wallets.merchantbill",
                        verbose_name="merchant bill",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="statements",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "posting",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="statement",
                        to="wallets.financialposting",
                        verbose_name="posting",
                    ),
                ),
            ],
            options={
                "verbose_name": "daily statement",
                "verbose_name_plural": "daily statements",
                "db_table": "eb_farm_merchant_supply_statement",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("merchant", "period_start"), name="uk_statement_day")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Payable",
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
                        default=apps.core.types.fields.NextNumber("SP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="payable no.",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("supply", "Goods supplied"),
                            ("refund", "Refund after the statement"),
                            ("supplement", "Supplement"),
                            ("reversal", "Reversal"),
                            ("duplicate", "Duplicate payment taken back"),
                        ],
                        default="supply",
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("goods", models.CharField(max_length=255, verbose_name="goods")),
                ("effective_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="effective quantity")),
                ("refunded_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="units refunded")),
                (
                    "supply_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="supply price"),
                ),
                (
                    "gross_supply_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="supply price × quantity"
                    ),
                ),
                (
                    "refund_deduction",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="deducted for refunds"
                    ),
                ),
                (
                    "merchant_charge_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="agreed charges"
                    ),
                ),
                (
                    "correction_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="adjusted by"
                    ),
                ),
                (
                    "settle_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="amount payable"
                    ),
                ),
                ("warehouse_accepted_at", models.DateTimeField(db_index=True, null=True, verbose_name="accepted at")),
                ("primary_completed_at", models.DateTimeField(null=True, verbose_name="purchase completed at")),
                ("after_sale_end_at", models.DateTimeField(null=True, verbose_name="observation ends at")),
                ("refund_is_open", models.BooleanField(default=False, verbose_name="a refund request is open")),
                ("eligible_at", models.DateTimeField(null=True, verbose_name="falls due at")),
                (
                    "eligible_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("after_sale_ended", "The after-sale period ended"),
                            ("warehouse_accepted", "The warehouse accepted the goods"),
                            ("refund_decided", "A refund request was decided"),
                            ("unfrozen", "Its freeze or dispute ended"),
                            ("adjusted", "An adjustment was executed"),
                        ],
                        max_length=32,
                        verbose_name="due because",
                    ),
                ),
                ("freeze_reason", models.CharField(blank=True, max_length=255, verbose_name="why it is frozen")),
                (
                    "dispute_status",
                    models.CharField(
                        choices=[
                            ("none", "No dispute"),
                            ("disputed", "In dispute"),
                            ("upheld", "Decided: the amount stands"),
                            ("waived", "Decided: charges waived"),
                        ],
                        db_index=True,
                        default="none",
                        max_length=16,
                        verbose_name="dispute",
                    ),
                ),
                ("dispute_reason", models.TextField(blank=True, verbose_name="the merchant's objection")),
                ("dispute_answer", models.TextField(blank=True, verbose_name="the platform's answer")),
                (
                    "calculation_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="calculation",
                    ),
                ),
                ("ledger_version", models.PositiveIntegerField(default=1, verbose_name="calculation version")),
                (
                    "ledger_status",
                    models.CharField(
                        choices=[
                            ("pending_condition", "Not yet due"),
                            ("eligible", "Due, for the next statement"),
                            ("in_statement", "In a statement"),
                            ("frozen", "Frozen"),
                            ("settled", "Settled"),
                            ("reversed", "Reversed"),
                            ("void", "Void"),
                        ],
                        default="pending_condition",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "statement_item_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="statement line"
                    ),
                ),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("settled_at", models.DateTimeField(null=True, verbose_name="settled at")),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payables",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "cloud_order_item",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payables",
                        to="purchases.purchase",
                        verbose_name="flash purchase",
                    ),
                ),
                (
                    "corrects",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrections",
                        to="payables.payable",
                        verbose_name="corrects",
                    ),
                ),
                (
                    "financial_record",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.merchantbill",
                        verbose_name="merchant bill",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "posting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.financialposting",
                        verbose_name="posting",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payables",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
                (
                    "statement",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="payables.statement",
                        verbose_name="daily statement",
                    ),
                ),
            ],
            options={
                "verbose_name": "supply payable",
                "verbose_name_plural": "supply payables",
                "db_table": "eb_farm_merchant_supply_ledger",
                "permissions": [
                    ("charge_payable", "Record charges to merchants"),
                    ("dispute_payable", "Dispute payables"),
                    ("review_payable", "Freeze payables and decide disputes"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["ledger_status", "eligible_at", "merchant", "id"], name="idx_payable_eligible")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Charge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "charge_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("CH"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="charge no.",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("shipping", "Shipping costs"),
                            ("quality", "Quality problem"),
                            ("after_sale", "After-sale costs"),
                            ("waiver", "Charge waived"),
                            ("cancelled", "Cancels an entry that was not approved"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("reason", models.TextField(verbose_name="reason")),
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
                    "payable",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="charges",
                        to="payables.payable",
                        verbose_name="supply payable",
                    ),
                ),
            ],
            options={
                "verbose_name": "merchant charge",
                "verbose_name_plural": "merchant charges",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("amount", 0), _negated=True), name="charge_not_zero")
                ],
            },
        ),
        migrations.CreateModel(
            name="StatementItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("goods", models.CharField(max_length=255, verbose_name="goods")),
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "supply_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="supply price"),
                ),
                (
                    "gross_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="before deductions"
                    ),
                ),
                (
                    "deduction_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="deductions"),
                ),
                (
                    "settle_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount payable"),
                ),
                (
                    "ledger_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="calculation",
                    ),
                ),
                (
                    "merchant_supply_ledger",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="payables.payable",
                        verbose_name="supply payable",
                    ),
                ),
                (
                    "statement",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="payables.statement",
                        verbose_name="daily statement",
                    ),
                ),
            ],
            options={
                "verbose_name": "statement line",
                "verbose_name_plural": "statement lines",
                "db_table": "eb_farm_merchant_supply_statement_item",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Adjustment",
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
                    "adjustment_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("AJ"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="adjustment no.",
                    ),
                ),
                (
                    "target_type",
                    models.CharField(
                        choices=[
                            ("user_ledger", "Consignment ledger"),
                            ("merchant_ledger", "Supply payable"),
                            ("buyback", "Buyback"),
                        ],
                        max_length=16,
                        verbose_name="target type",
                    ),
                ),
                ("target_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "adjustment_type",
                    models.CharField(
                        choices=[
                            ("reverse", "Reversal"),
                            ("supplement", "Supplement"),
                            ("unfreeze", "Unfreeze"),
                            ("void", "Void"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("duplicate", "Paid twice"),
                            ("wrong_amount", "Posted in error"),
                            ("payment_revoked", "The buyer's payment was revoked"),
                            ("refund", "Refund after the statement"),
                        ],
                        max_length=16,
                        verbose_name="grounds",
                    ),
                ),
                (
                    "debit_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="to take back"
                    ),
                ),
                (
                    "credit_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="to pay in addition"
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
                ("evidence", models.TextField(verbose_name="evidence")),
                (
                    "preview_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="preview when requested",
                    ),
                ),
                ("requested_at", models.DateTimeField(verbose_name="requested at")),
                ("audited_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("audit_remark", models.TextField(blank=True, verbose_name="review remark")),
                ("executed_ledger_id", models.BigIntegerField(null=True, verbose_name="resulting row")),
                ("executed_at", models.DateTimeField(null=True, verbose_name="executed at")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "live_key",
                    apps.core.types.fields.KeyField(max_length=64, null=True, unique=True, verbose_name="unique key"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Awaiting review"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("executing", "Executing"),
                            ("executed", "Executed"),
                            ("failed", "Execution failed"),
                            ("void", "Void"),
                        ],
                        db_index=True,
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "attachment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="file",
                    ),
                ),
                (
                    "audited_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewed by",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "buyback",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="adjustments",
                        to="settlement.buyback",
                        verbose_name="buyback",
                    ),
                ),
                (
                    "ledger_row",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="adjustments",
                        to="settlement.ledgerrow",
                        verbose_name="ledger row",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="requested by",
                    ),
                ),
                (
                    "charge",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="payables.charge",
                        verbose_name="merchant charge",
                    ),
                ),
                (
                    "payable",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="adjustments",
                        to="payables.payable",
                        verbose_name="supply payable",
                    ),
                ),
            ],
            options={
                "verbose_name": "ledger adjustment",
                "verbose_name_plural": "ledger adjustments",
                "db_table": "eb_farm_cloud_ledger_adjustment",
                "permissions": [
                    ("request_adjustment", "Request and execute adjustments"),
                    ("review_adjustment", "Review adjustments"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["target_type", "target_id"], name="idx_adjustment_target")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
