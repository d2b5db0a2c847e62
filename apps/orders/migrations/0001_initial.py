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
        ("catalog", "0001_initial"),
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="GroupOrder",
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
                    "group_order_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("GO"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="payment no.",
                    ),
                ),
                (
                    "finance_policy",
                    models.CharField(
                        choices=[("normal", "Normal"), ("farm_managed", "Managed by its business line")],
                        max_length=16,
                        verbose_name="finance policy",
                    ),
                ),
                (
                    "pay_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount due"),
                ),
                ("expires_at", models.DateTimeField(verbose_name="pay before")),
                (
                    "pay_method",
                    models.CharField(
                        blank=True, choices=[("balance", "Balance")], max_length=16, verbose_name="payment method"
                    ),
                ),
                ("paid_at", models.DateTimeField(null=True, verbose_name="paid at")),
                ("cancelled_at", models.DateTimeField(null=True, verbose_name="cancelled at")),
                (
                    "status",
                    apps.core.types.fields.StatusField(
                        choices=[("unpaid", "Unpaid"), ("paid", "Paid"), ("cancelled", "Cancelled")],
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        protected=True,
                        verbose_name="status",
                    ),
                ),
                (
                    "bill",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="group_order",
                        to="wallets.bill",
                        verbose_name="wallet bill",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="group_orders",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "group order",
                "verbose_name_plural": "group orders",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Order",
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
                    "order_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("OR"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="order no.",
                    ),
                ),
                (
                    "business_type",
                    models.CharField(
                        choices=[("cloud_primary", "Flash sale"), ("cloud_resale", "Resale")],
                        max_length=32,
                        verbose_name="business",
                    ),
                ),
                (
                    "goods_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="goods amount"),
                ),
                (
                    "pay_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount due"),
                ),
                ("receiver_name", models.CharField(blank=True, max_length=50, verbose_name="receiver")),
                ("receiver_phone", models.CharField(blank=True, max_length=20, verbose_name="receiver's phone")),
                ("receiver_address", models.CharField(blank=True, max_length=255, verbose_name="delivery address")),
                ("carrier", models.CharField(blank=True, max_length=50, verbose_name="carrier")),
                (
                    "tracking_no",
                    models.CharField(blank=True, db_index=True, max_length=64, verbose_name="tracking no."),
                ),
                (
                    "auto_receipt_days",
                    models.PositiveSmallIntegerField(null=True, verbose_name="receipt confirms itself after (days)"),
                ),
                ("paid_at", models.DateTimeField(null=True, verbose_name="paid at")),
                ("shipped_at", models.DateTimeField(null=True, verbose_name="shipped at")),
                ("receipt_due_at", models.DateTimeField(null=True, verbose_name="receipt confirms itself at")),
                ("received_at", models.DateTimeField(null=True, verbose_name="received at")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                (
                    "status",
                    apps.core.types.fields.StatusField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("paid", "Paid"),
                            ("pending_shipment", "To be shipped"),
                            ("shipped", "Shipped"),
                            ("received", "Received"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        protected=True,
                        verbose_name="status",
                    ),
                ),
                (
                    "group_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="orders.grouporder",
                        verbose_name="group order",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "order",
                "verbose_name_plural": "orders",
                "permissions": [("ship_order", "Ship orders")],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OrderLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "sku_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="SKU snapshot",
                    ),
                ),
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="unit price"),
                ),
                (
                    "paid_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount"),
                ),
                (
                    "subsidy_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="platform subsidy"
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="SKU",
                    ),
                ),
            ],
            options={
                "verbose_name": "order line",
                "verbose_name_plural": "order lines",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="OrderBinding",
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
                    "business_type",
                    models.CharField(
                        choices=[("cloud_primary", "Flash sale"), ("cloud_resale", "Resale")],
                        max_length=32,
                        verbose_name="business",
                    ),
                ),
                ("aggregate_type", models.CharField(max_length=64, verbose_name="target type")),
                ("aggregate_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "finance_policy",
                    models.CharField(
                        choices=[("normal", "Normal"), ("farm_managed", "Managed by its business line")],
                        max_length=16,
                        verbose_name="finance policy",
                    ),
                ),
                (
                    "stock_policy",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("cloud_primary", "Flash sale"),
                            ("cloud_resale", "Resale"),
                            ("asset_capacity", "Asset capacity"),
                        ],
                        max_length=16,
                        verbose_name="stock policy",
                    ),
                ),
                (
                    "fulfillment_policy",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("deferred_choice", "Buyer chooses later"),
                            ("farm_fulfillment", "Farm delivery"),
                        ],
                        max_length=16,
                        verbose_name="fulfillment policy",
                    ),
                ),
                (
                    "payment_status",
                    models.CharField(
                        choices=[("unpaid", "Unpaid"), ("paid", "Paid"), ("cancelled", "Cancelled")],
                        default="unpaid",
                        max_length=16,
                        verbose_name="payment",
                    ),
                ),
                (
                    "refund_status",
                    models.CharField(
                        choices=[("none", "No refund")], default="none", max_length=16, verbose_name="refund"
                    ),
                ),
                (
                    "status",
                    apps.core.types.fields.StatusField(
                        choices=[("active", "Active"), ("closed", "Closed"), ("reversed", "Reversed")],
                        default="active",
                        editable=False,
                        max_length=32,
                        protected=True,
                        verbose_name="status",
                    ),
                ),
                (
                    "group_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.grouporder",
                        verbose_name="group order",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.order",
                        verbose_name="order",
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
                    "order_product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="binding",
                        to="orders.orderline",
                        verbose_name="order line",
                    ),
                ),
            ],
            options={
                "verbose_name": "order binding",
                "verbose_name_plural": "order bindings",
                "db_table": "eb_farm_order_binding",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.AddIndex(
            model_name="grouporder",
            index=models.Index(fields=["status", "expires_at", "id"], name="idx_group_order_lapse"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["status", "receipt_due_at", "id"], name="idx_order_receipt"),
        ),
        migrations.AddConstraint(
            model_name="orderline",
            constraint=models.CheckConstraint(condition=models.Q(("quantity__gt", 0)), name="order_line_quantity"),
        ),
        migrations.AddIndex(
            model_name="orderbinding",
            index=models.Index(fields=["business_type", "aggregate_id"], name="idx_binding_aggregate"),
        ),
        migrations.AddIndex(
            model_name="orderbinding",
            index=models.Index(fields=["payment_status", "status"], name="idx_binding_payment"),
        ),
    ]
