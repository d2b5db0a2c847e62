from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django_fsm
from django.db import migrations, models

import apps.attachments.addresses
import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FreightTemplate",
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
                    "first",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("1"),
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.00"))],
                        verbose_name="first measure",
                    ),
                ),
                (
                    "first_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="first price"),
                ),
                (
                    "step",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("1"),
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.000001"))],
                        verbose_name="each further",
                    ),
                ),
                (
                    "step_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="further price"),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "charge_by",
                    models.CharField(
                        choices=[("count", "Count (pieces)"), ("weight", "Weight (kg)"), ("volume", "Volume (m³)")],
                        default="count",
                        max_length=16,
                        verbose_name="charged by",
                    ),
                ),
                (
                    "delivery_rule",
                    models.CharField(
                        choices=[
                            ("everywhere", "Everywhere"),
                            ("except_listed", "Everywhere except the listed regions"),
                            ("only_listed", "Only the listed regions"),
                        ],
                        default="everywhere",
                        max_length=16,
                        verbose_name="delivers to",
                    ),
                ),
                ("listed_regions", models.TextField(blank=True, verbose_name="listed regions")),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="freight_templates",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
            ],
            options={
                "verbose_name": "freight template",
                "verbose_name_plural": "freight templates",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="FreightRate",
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
                    "first",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("1"),
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.00"))],
                        verbose_name="first measure",
                    ),
                ),
                (
                    "first_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="first price"),
                ),
                (
                    "step",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("1"),
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.000001"))],
                        verbose_name="each further",
                    ),
                ),
                (
                    "step_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="further price"),
                ),
                ("regions", models.TextField(verbose_name="regions")),
                (
                    "template",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rates",
                        to="catalog.freighttemplate",
                        verbose_name="template",
                    ),
                ),
            ],
            options={
                "verbose_name": "regional price",
                "verbose_name_plural": "regional prices",
                "abstract": False,
                "default_permissions": (),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="FreeFreight",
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
                    "regions",
                    models.TextField(blank=True, help_text="Leave empty for everywhere.", verbose_name="regions"),
                ),
                (
                    "min_measure",
                    models.DecimalField(
                        decimal_places=6,
                        default=Decimal("0.00"),
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.00"))],
                        verbose_name="measure at least",
                    ),
                ),
                (
                    "min_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="and amount at least"
                    ),
                ),
                (
                    "template",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="free_rows",
                        to="catalog.freighttemplate",
                        verbose_name="template",
                    ),
                ),
            ],
            options={
                "verbose_name": "free freight rule",
                "verbose_name_plural": "free freight rules",
                "default_permissions": (),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Product",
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
                ("name", models.CharField(max_length=120, verbose_name="name")),
                (
                    "unit_code",
                    models.CharField(
                        help_text="What one piece is called, such as box or bag.", max_length=16, verbose_name="unit"
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=5000, verbose_name="description")),
                (
                    "image",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="image address",
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "freight_template",
                    models.ForeignKey(
                        blank=True,
                        help_text="Without one the product ships free.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="products",
                        to="catalog.freighttemplate",
                        verbose_name="freight template",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="products",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
            ],
            options={
                "verbose_name": "product",
                "verbose_name_plural": "products",
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Sku",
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
                    "unique",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("SK"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="SKU no.",
                    ),
                ),
                ("name", models.CharField(max_length=120, verbose_name="variant")),
                ("code", models.CharField(blank=True, max_length=64, verbose_name="barcode or own code")),
                (
                    "price",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.01"))],
                        verbose_name="price",
                    ),
                ),
                (
                    "weight",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        max_digits=14,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.000001"))],
                        verbose_name="weight (kg)",
                    ),
                ),
                (
                    "volume",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        max_digits=14,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.000001"))],
                        verbose_name="volume (m³)",
                    ),
                ),
                ("stock", apps.core.types.fields.UnitsField(default=0, editable=False, verbose_name="stock")),
                (
                    "stock_source",
                    models.CharField(
                        choices=[("normal", "Own stock"), ("cloud_only", "Consigned goods only")],
                        default="normal",
                        editable=False,
                        max_length=16,
                        verbose_name="stock source",
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="skus",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
            ],
            options={
                "verbose_name": "SKU",
                "verbose_name_plural": "SKUs",
                "permissions": [("adjust_stock", "Adjust stock")],
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="StockFlow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "flow_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("SF"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="flow no.",
                    ),
                ),
                (
                    "flow_type",
                    models.CharField(
                        choices=[
                            ("adjustment", "Manual adjustment"),
                            ("supply_reserved", "Reserved for a supply"),
                            ("supply_returned", "Returned from a supply"),
                            ("resale_published", "Consigned goods put on sale"),
                            ("resale_withdrawn", "Consigned goods taken off sale"),
                            ("order_placed", "Order placed"),
                            ("order_cancelled", "Order cancelled"),
                            ("order_refunded", "Order refunded"),
                            ("buyback", "Bought back"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                ("change_qty", models.IntegerField(verbose_name="change")),
                ("stock_after", apps.core.types.fields.UnitsField(verbose_name="stock after")),
                ("business_no", models.CharField(blank=True, max_length=32, verbose_name="source no.")),
                ("remark", models.TextField(blank=True, verbose_name="remark")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="catalog.sku",
                        verbose_name="SKU",
                    ),
                ),
            ],
            options={
                "verbose_name": "SKU stock flow",
                "verbose_name_plural": "SKU stock flows",
                "default_permissions": ("view",),
            },
        ),
        migrations.AddConstraint(
            model_name="freighttemplate",
            constraint=models.CheckConstraint(condition=models.Q(("step__gt", 0)), name="freighttemplate_step"),
        ),
        migrations.AddConstraint(
            model_name="freightrate",
            constraint=models.CheckConstraint(condition=models.Q(("step__gt", 0)), name="freightrate_step"),
        ),
    ]
