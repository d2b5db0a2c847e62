from decimal import Decimal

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
            name="FinancialPosting",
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
                    "posting_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PS"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="posting no.",
                    ),
                ),
                (
                    "posting_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="posting key"),
                ),
                (
                    "source_type",
                    models.CharField(
                        choices=[
                            ("supply_acquisition", "Goods bought by the platform"),
                            ("user_ledger", "Consignment ledger"),
                            ("merchant_statement", "Supply statement"),
                        ],
                        max_length=32,
                        verbose_name="source type",
                    ),
                ),
                ("source_id", models.BigIntegerField(verbose_name="source id")),
                ("source_version", models.PositiveIntegerField(verbose_name="source version")),
                (
                    "target_account_type",
                    models.CharField(
                        choices=[("user_now_money", "Buyer's balance"), ("merchant_mer_money", "Merchant's balance")],
                        max_length=32,
                        verbose_name="account type",
                    ),
                ),
                ("target_id", models.BigIntegerField(verbose_name="account id")),
                (
                    "direction",
                    models.CharField(
                        choices=[("credit", "Credit"), ("debit", "Debit")], max_length=8, verbose_name="direction"
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("bill_type", models.CharField(max_length=32, verbose_name="bill type")),
                ("business_no", models.CharField(db_index=True, max_length=32, verbose_name="source no.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("processing", "Processing"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("recovery_pending", "Awaiting recovery"),
                            ("void", "Void"),
                        ],
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "balance_before",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="balance before"
                    ),
                ),
                (
                    "balance_after",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="balance after"
                    ),
                ),
                (
                    "crm_bill_type",
                    models.CharField(
                        blank=True,
                        choices=[("user_bill", "Wallet bill"), ("financial_record", "Merchant bill")],
                        max_length=32,
                        verbose_name="bill type",
                    ),
                ),
                (
                    "crm_bill_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="resulting bill"
                    ),
                ),
                ("attempt_count", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("last_error_code", models.CharField(blank=True, max_length=64, verbose_name="last error code")),
                ("last_error_message", models.CharField(blank=True, max_length=255, verbose_name="last error")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("lease_owner", models.CharField(blank=True, max_length=64, verbose_name="lease owner")),
                ("lease_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                ("requested_at", models.DateTimeField(verbose_name="requested at")),
                ("processing_at", models.DateTimeField(null=True, verbose_name="processed at")),
                ("posted_at", models.DateTimeField(null=True, verbose_name="posted at")),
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
                (
                    "reversal_of_posting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="wallets.financialposting",
                        verbose_name="reverses",
                    ),
                ),
            ],
            options={
                "verbose_name": "posting",
                "verbose_name_plural": "postings",
                "db_table": "eb_farm_financial_posting",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["created_at"], name="eb_farm_fin_created_5262bb_idx"),
                    models.Index(fields=["status", "next_retry_at", "id"], name="idx_posting_retry"),
                    models.Index(fields=["target_id", "status"], name="idx_posting_account"),
                ],
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="posting_positive"),
                    models.UniqueConstraint(
                        fields=("reversal_of_posting", "source_version"), name="uk_posting_reversal"
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="MerchantWallet",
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
                    "balance",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="balance"
                    ),
                ),
                (
                    "locked",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="locked money"
                    ),
                ),
                (
                    "owed",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="awaiting recovery"
                    ),
                ),
                (
                    "merchant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="wallet",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
            ],
            options={
                "verbose_name": "merchant wallet",
                "verbose_name_plural": "merchant wallets",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("balance__gte", 0), ("locked__gte", 0)),
                        name="merchant_wallet_not_overdrawn",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PayoutBatch",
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
                    "batch_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PO"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="payout file no.",
                    ),
                ),
                ("withdrawal_count", models.PositiveIntegerField(verbose_name="number of withdrawals")),
                (
                    "total_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="total amount"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("awaiting_results", "Awaiting results"), ("completed", "Completed")],
                        db_index=True,
                        default="awaiting_results",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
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
            ],
            options={
                "verbose_name": "payout file",
                "verbose_name_plural": "payout files",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Wallet",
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
                    "balance",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="balance"
                    ),
                ),
                (
                    "owed",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="awaiting recovery"
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="wallet",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "wallet",
                "verbose_name_plural": "wallets",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("balance__gte", 0)), name="wallet_not_overdrawn")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Bill",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "bill_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("BL"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="bill no.",
                    ),
                ),
                (
                    "bill_type",
                    models.CharField(
                        choices=[
                            ("opening", "Opening balance"),
                            ("top_up", "Top-up"),
                            ("online_top_up", "Online top-up"),
                            ("order_payment", "Order payment"),
                            ("order_refund", "Order refund"),
                            ("goodwill", "Goodwill credit"),
                            ("withdrawal", "Withdrawal"),
                            ("withdrawal_return", "Withdrawal returned"),
                            ("cloud_principal", "Consignment principal"),
                            ("cloud_profit", "Consignment profit"),
                            ("cloud_buyback", "Buyback payment"),
                            ("cloud_adjustment", "Consignment supplement"),
                            ("cloud_reversal", "Consignment reversal"),
                            ("farm_cloud_freight", "Freight payment"),
                            ("farm_cloud_freight_refund", "Freight refund"),
                            ("farm_output_freight", "Harvest freight payment"),
                            ("farm_output_freight_refund", "Harvest freight refund"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                (
                    "balance_after",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="balance after"),
                ),
                ("business_no", models.CharField(db_index=True, max_length=32, verbose_name="source no.")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bills",
                        to="wallets.wallet",
                        verbose_name="wallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "wallet bill",
                "verbose_name_plural": "wallet bills",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["created_at"], name="wallets_bil_created_265cf4_idx"),
                    models.Index(fields=["bill_type"], name="wallets_bil_bill_ty_8e6b4d_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="MerchantBill",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "bill_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("MB"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="bill no.",
                    ),
                ),
                (
                    "bill_type",
                    models.CharField(
                        choices=[
                            ("opening", "Opening balance"),
                            ("order_locked", "Order paid, money locked"),
                            ("order_refund", "Order refund"),
                            ("order_released", "Order money released"),
                            ("cloud_statement", "Supply statement"),
                            ("cloud_acquisition", "Goods bought by the platform"),
                            ("withdrawal", "Withdrawal"),
                            ("withdrawal_return", "Withdrawal returned"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="change of balance"
                    ),
                ),
                (
                    "locked_change",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="change of locked money"
                    ),
                ),
                (
                    "commission",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="commission"),
                ),
                (
                    "balance_after",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="balance after"),
                ),
                (
                    "locked_after",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="locked money after"
                    ),
                ),
                ("business_no", models.CharField(db_index=True, max_length=32, verbose_name="source no.")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bills",
                        to="wallets.merchantwallet",
                        verbose_name="merchant wallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "merchant bill",
                "verbose_name_plural": "merchant bills",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["created_at"], name="wallets_mer_created_41f900_idx"),
                    models.Index(fields=["bill_type"], name="wallets_mer_bill_ty_90a940_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Recovery",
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
                    "recovery_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RV"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="recovery no.",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("business_no", models.CharField(max_length=32, verbose_name="source no.")),
                ("write_off_reason", models.TextField(blank=True, verbose_name="why it should be written off")),
                ("ended_at", models.DateTimeField(null=True, verbose_name="ended at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("recovery_pending", "Awaiting recovery"),
                            ("pending_review", "Write-off awaits review"),
                            ("completed", "Recovered"),
                            ("written_off", "Debt written off"),
                        ],
                        db_index=True,
                        default="recovery_pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recoveries",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "posting",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recovery",
                        to="wallets.financialposting",
                        verbose_name="posting",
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
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recoveries",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "recovery",
                "verbose_name_plural": "recoveries",
                "permissions": [
                    ("request_write_off", "Ask to write off a recovery"),
                    ("review_write_off", "Review write-offs"),
                ],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Withdrawal",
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
                    "withdrawal_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("WD"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="withdrawal no.",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                (
                    "account_type",
                    models.CharField(
                        choices=[("bank", "Bank account"), ("alipay", "Alipay")],
                        max_length=16,
                        verbose_name="pay out to",
                    ),
                ),
                ("account_name", models.CharField(max_length=100, verbose_name="account holder")),
                ("account_no", models.CharField(max_length=100, verbose_name="account number")),
                ("bank_name", models.CharField(blank=True, max_length=100, verbose_name="bank and branch")),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("payout_reference", models.CharField(blank=True, max_length=64, verbose_name="transfer reference")),
                ("paid_at", models.DateTimeField(null=True, verbose_name="paid out at")),
                ("return_reason", models.TextField(blank=True, verbose_name="why it was returned")),
                ("returned_at", models.DateTimeField(null=True, verbose_name="returned to the balance at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Awaiting review"),
                            ("pending_payout", "Awaiting payout"),
                            ("paying", "Being paid out"),
                            ("succeeded", "Paid out"),
                            ("rejected", "Rejected"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Bounced"),
                        ],
                        db_index=True,
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="withdrawals",
                        to="wallets.payoutbatch",
                        verbose_name="payout file",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="withdrawals",
                        to="accounts.merchant",
                        verbose_name="merchant",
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
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="withdrawals",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "withdrawal",
                "verbose_name_plural": "withdrawals",
                "permissions": [
                    ("request_withdrawal", "Request withdrawals for merchants"),
                    ("review_withdrawal", "Review withdrawals"),
                    ("pay_withdrawal", "Export payout files and record their results"),
                ],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="withdrawal_positive"),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("merchant__isnull", True), ("user__isnull", False)),
                            models.Q(("merchant__isnull", False), ("user__isnull", True)),
                            _connector="OR",
                        ),
                        name="withdrawal_has_one_owner",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="TopUp",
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
                        default=apps.core.types.fields.NextNumber("TU"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="top-up no.",
                    ),
                ),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("reference", models.CharField(max_length=64, verbose_name="bank or receipt reference")),
                (
                    "live_reference",
                    apps.core.types.fields.KeyField(editable=False, max_length=64, null=True, unique=True),
                ),
                ("remark", models.TextField(blank=True, verbose_name="remark")),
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
                        related_name="top_up",
                        to="wallets.bill",
                        verbose_name="wallet bill",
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
                        related_name="top_ups",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "manual top-up",
                "verbose_name_plural": "manual top-ups",
                "permissions": [("request_topup", "Request top-ups"), ("review_topup", "Review top-ups")],
                "default_permissions": ("view",),
                "constraints": [models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="top_up_positive")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
