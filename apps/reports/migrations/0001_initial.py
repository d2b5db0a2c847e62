import django.db.models.deletion
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("activities", "0004_recalls"),
    ]

    operations = [
        migrations.CreateModel(
            name="Closing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("until", models.DateField(unique=True, verbose_name="closed before")),
            ],
            options={
                "verbose_name": "closing of the books",
                "verbose_name_plural": "closings of the books",
                "permissions": [("view_earnings", "See earnings and what the platform owes")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="DayTotal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(verbose_name="day booked")),
                (
                    "item",
                    models.CharField(
                        choices=[
                            ("flash_sales", "Flash sales"),
                            ("resales", "Resales"),
                            ("own_sales", "Own goods sold in the shop"),
                            ("farm_sales", "Land and adoption orders"),
                            ("commission", "Commission"),
                            ("freight", "Freight received"),
                            ("refunds", "Refunds"),
                            ("supplies", "Suppliers' goods, at the supply price"),
                            ("deductions", "Suppliers' charges and corrections"),
                            ("own_goods", "Cost of own goods"),
                            ("holders", "Holders' principal and profit"),
                            ("holders_set_aside", "Set aside for holders of resold units"),
                            ("buybacks", "Buybacks"),
                            ("buyback_set_aside", "Set aside for buybacks"),
                            ("recall_credits", "Recall credits to holders"),
                            ("recall_charges", "Recall costs charged to suppliers"),
                            ("acquisitions", "Goods bought by the platform"),
                            ("operating_costs", "Operating costs"),
                            ("fees", "Payment providers' fees"),
                            ("coupons", "Coupons on shop orders"),
                            ("freight_borne", "Freight refunded for merchants"),
                            ("goodwill", "Goodwill credits"),
                            ("lost_goods", "Own goods written off or sent again"),
                            ("buyers_debts", "Buyers' debts written off"),
                            ("merchants_debts", "Merchants' debts written off"),
                            ("merchants_sales", "Goods sold in the shop"),
                            ("merchants_freight", "Freight paid by buyers"),
                            ("merchants_refunds", "Shop refunds"),
                        ],
                        max_length=24,
                        verbose_name="item of earnings",
                    ),
                ),
                (
                    "line",
                    models.CharField(
                        choices=[
                            ("cloud", "Cloud warehouse"),
                            ("shop", "Shop"),
                            ("land", "Land rental"),
                            ("adoption", "Adoption"),
                            ("other", "Outside the business lines"),
                        ],
                        max_length=8,
                        verbose_name="business line",
                    ),
                ),
                ("merchant_id", models.BigIntegerField(verbose_name="merchant")),
                ("batch_id", models.BigIntegerField(null=True, verbose_name="batch")),
                ("goods", models.CharField(blank=True, max_length=48, verbose_name="goods")),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("entry_count", models.PositiveIntegerField(verbose_name="Entries")),
            ],
            options={
                "verbose_name": "day's total of earnings",
                "verbose_name_plural": "days' totals of earnings",
                "abstract": False,
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["day"], name="idx_total_day"),
                    models.Index(fields=["batch_id"], name="idx_total_batch"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Forecast",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="resale price"),
                ),
                (
                    "pace",
                    models.DecimalField(decimal_places=1, max_digits=14, null=True, verbose_name="units resold a day"),
                ),
                ("left_qty", apps.core.types.fields.UnitsField(null=True, verbose_name="likely to be left")),
                (
                    "result_at_pace",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="result at this pace"
                    ),
                ),
                (
                    "result_unsold",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="result if nothing more sells"
                    ),
                ),
                (
                    "break_even_price",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="break-even price"
                    ),
                ),
                ("is_losing", models.BooleanField(verbose_name="heading for a loss")),
                (
                    "batch",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "batch forecast",
                "verbose_name_plural": "batch forecasts",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="StoredEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(verbose_name="day booked")),
                (
                    "item",
                    models.CharField(
                        choices=[
                            ("flash_sales", "Flash sales"),
                            ("resales", "Resales"),
                            ("own_sales", "Own goods sold in the shop"),
                            ("farm_sales", "Land and adoption orders"),
                            ("commission", "Commission"),
                            ("freight", "Freight received"),
                            ("refunds", "Refunds"),
                            ("supplies", "Suppliers' goods, at the supply price"),
                            ("deductions", "Suppliers' charges and corrections"),
                            ("own_goods", "Cost of own goods"),
                            ("holders", "Holders' principal and profit"),
                            ("holders_set_aside", "Set aside for holders of resold units"),
                            ("buybacks", "Buybacks"),
                            ("buyback_set_aside", "Set aside for buybacks"),
                            ("recall_credits", "Recall credits to holders"),
                            ("recall_charges", "Recall costs charged to suppliers"),
                            ("acquisitions", "Goods bought by the platform"),
                            ("operating_costs", "Operating costs"),
                            ("fees", "Payment providers' fees"),
                            ("coupons", "Coupons on shop orders"),
                            ("freight_borne", "Freight refunded for merchants"),
                            ("goodwill", "Goodwill credits"),
                            ("lost_goods", "Own goods written off or sent again"),
                            ("buyers_debts", "Buyers' debts written off"),
                            ("merchants_debts", "Merchants' debts written off"),
                            ("merchants_sales", "Goods sold in the shop"),
                            ("merchants_freight", "Freight paid by buyers"),
                            ("merchants_refunds", "Shop refunds"),
                        ],
                        max_length=24,
                        verbose_name="item of earnings",
                    ),
                ),
                (
                    "line",
                    models.CharField(
                        choices=[
                            ("cloud", "Cloud warehouse"),
                            ("shop", "Shop"),
                            ("land", "Land rental"),
                            ("adoption", "Adoption"),
                            ("other", "Outside the business lines"),
                        ],
                        max_length=8,
                        verbose_name="business line",
                    ),
                ),
                ("merchant_id", models.BigIntegerField(verbose_name="merchant")),
                ("batch_id", models.BigIntegerField(null=True, verbose_name="batch")),
                ("goods", models.CharField(blank=True, max_length=48, verbose_name="goods")),
                ("amount", apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount")),
                ("at", models.DateTimeField(verbose_name="occurred at")),
                ("record_type", models.CharField(max_length=48, verbose_name="source type")),
                ("record_id", models.BigIntegerField(verbose_name="source id")),
            ],
            options={
                "verbose_name": "entry of earnings",
                "verbose_name_plural": "entries of earnings",
                "abstract": False,
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["at"], name="idx_entry_time"),
                    models.Index(fields=["batch_id", "at"], name="idx_entry_batch"),
                    models.Index(fields=["merchant_id", "at"], name="idx_entry_merchant"),
                ],
            },
        ),
    ]
