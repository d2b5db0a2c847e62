from decimal import Decimal

import django.core.serializers.json
import django.db.models.deletion
import django.db.models.expressions
import django_fsm
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("activities", "0001_initial"),
        ("catalog", "0001_initial"),
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Progress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "trigger_type",
                    models.CharField(
                        choices=[
                            ("resale_effective", "Resale took effect"),
                            ("refund", "Resale refunded"),
                            ("final", "Final settlement"),
                        ],
                        max_length=32,
                        verbose_name="cause",
                    ),
                ),
                ("trigger_id", models.BigIntegerField(verbose_name="source id")),
                ("effective_sold_qty", apps.core.types.fields.UnitsField(verbose_name="resold")),
                ("consign_qty", apps.core.types.fields.UnitsField(verbose_name="consigned")),
                ("progress_rate", apps.core.types.fields.RateField(verbose_name="resale progress")),
                (
                    "confirmed_sales_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="confirmed sales"),
                ),
                (
                    "sold_principal_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="principal of resold units"
                    ),
                ),
                (
                    "distributable_profit",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="distributable profit"
                    ),
                ),
                ("previous_milestone", models.PositiveSmallIntegerField(verbose_name="milestone before")),
                ("reached_milestone", models.PositiveSmallIntegerField(verbose_name="milestone reached")),
                (
                    "crossed_milestones",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=list,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="milestones crossed",
                    ),
                ),
                ("is_settlement_trigger", models.BooleanField(verbose_name="triggers a settlement")),
                ("calculation_version", models.PositiveIntegerField(default=1, verbose_name="calculation version")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="progress",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "progress step",
                "verbose_name_plural": "progress steps",
                "db_table": "eb_farm_cloud_batch_progress",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="ResaleStock",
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
                    "resale_stock_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RS"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="resale stock no.",
                    ),
                ),
                ("resale_sku_unique_snapshot", models.CharField(max_length=32, verbose_name="SKU no.")),
                (
                    "stock_source",
                    models.CharField(
                        choices=[("normal", "Own stock"), ("cloud_only", "Consigned goods only")],
                        default="cloud_only",
                        max_length=16,
                        verbose_name="stock source",
                    ),
                ),
                ("published_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="put on sale")),
                ("available_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="available")),
                (
                    "withheld_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="held back by a pause or a freeze"),
                ),
                ("locked_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="in resale orders")),
                ("effective_sold_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="resold")),
                ("returned_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="taken off sale")),
                ("is_visible", models.BooleanField(default=False, verbose_name="shown in the shop")),
                ("is_saleable", models.BooleanField(default=False, verbose_name="can be ordered")),
                ("last_reconciled_at", models.DateTimeField(null=True, verbose_name="last reconciled at")),
                ("last_corrected_at", models.DateTimeField(null=True, verbose_name="last corrected at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("on_sale", "On sale"),
                            ("paused", "Paused"),
                            ("clearing", "Off sale, orders in flight"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "resale_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="resale product",
                    ),
                ),
                (
                    "resale_sku_value",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="resale_stock",
                        to="catalog.sku",
                        verbose_name="resale SKU",
                    ),
                ),
            ],
            options={
                "verbose_name": "resale stock",
                "verbose_name_plural": "resale stocks",
                "db_table": "eb_farm_cloud_resale_stock",
                "permissions": [("manage_resale", "Pause, resume and reconcile resale SKUs")],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("stock_source", "cloud_only")), name="resale_stock_cloud_only"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "published_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                models.F("available_qty"), "+", models.F("withheld_qty")
                                            ),
                                            "+",
                                            models.F("locked_qty"),
                                        ),
                                        "+",
                                        models.F("effective_sold_qty"),
                                    ),
                                    "+",
                                    models.F("returned_qty"),
                                ),
                            )
                        ),
                        name="resale_stock_adds_up",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Allocation",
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
                ("allocated_qty", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "goods_paid_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="paid for the goods"
                    ),
                ),
                (
                    "platform_subsidy_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="platform subsidy"
                    ),
                ),
                ("frozen_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="in an open refund")),
                ("refunded_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refunded")),
                (
                    "recognized_sales_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="confirmed sales"
                    ),
                ),
                ("gross_effective_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="resold, gross")),
                ("reversed_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="resales reversed")),
                ("net_effective_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="resold")),
                ("observation_ends_at", models.DateTimeField(null=True, verbose_name="observation ends at")),
                ("effective_at", models.DateTimeField(null=True, verbose_name="took effect at")),
                ("platform_assumed", models.BooleanField(default=False, verbose_name="taken over by the platform")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("locked", "Ordered, unpaid"),
                            ("fulfilling", "Being delivered"),
                            ("observing", "In the after-sale period"),
                            ("effective", "Effective"),
                            ("refunded", "Refunded"),
                            ("released", "Released"),
                        ],
                        default="locked",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "secondary_group_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.grouporder",
                        verbose_name="group order",
                    ),
                ),
                (
                    "secondary_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "secondary_order_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="orders.orderline",
                        verbose_name="order line",
                    ),
                ),
                (
                    "resale_stock",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="resale.resalestock",
                        verbose_name="resale stock",
                    ),
                ),
            ],
            options={
                "verbose_name": "resale allocation",
                "verbose_name_plural": "resale allocations",
                "db_table": "eb_farm_cloud_resale_allocation",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["status", "observation_ends_at", "batch"], name="idx_allocation_observation")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("secondary_order_product", "batch"), name="uk_resale_allocation"),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "allocated_qty__gte",
                                django.db.models.expressions.CombinedExpression(
                                    models.F("refunded_qty"), "+", models.F("frozen_qty")
                                ),
                            )
                        ),
                        name="allocation_refunds_within",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="RefundAllocation",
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
                ("refund_qty", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                ("resalable_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="back in stock")),
                (
                    "refund_goods_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="refund for goods"),
                ),
                (
                    "platform_subsidy_reversal",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="subsidy taken back"
                    ),
                ),
                (
                    "recognized_sales_reversal",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="confirmed sales reversed",
                    ),
                ),
                ("after_final", models.BooleanField(default=False, verbose_name="after the final settlement")),
                ("effective_at", models.DateTimeField(null=True, verbose_name="took effect at")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("frozen", "Frozen"), ("completed", "Completed"), ("void", "Void")],
                        default="frozen",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "resale_allocation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="resale.allocation",
                        verbose_name="resale allocation",
                    ),
                ),
                (
                    "secondary_order_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.orderline",
                        verbose_name="order line",
                    ),
                ),
                (
                    "secondary_refund_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="orders.aftersale",
                        verbose_name="after-sale request",
                    ),
                ),
            ],
            options={
                "verbose_name": "resale refund",
                "verbose_name_plural": "resale refunds",
                "db_table": "eb_farm_cloud_resale_refund_allocation",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "batch"], name="idx_resale_refund_open")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("secondary_refund_order", "resale_allocation"), name="uk_resale_refund"
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
