from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.attachments.addresses
import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("attachments", "0001_initial"),
        ("places", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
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
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("step__gt", 0)), name="freighttemplate_step")
                ],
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
                "constraints": [models.CheckConstraint(condition=models.Q(("step__gt", 0)), name="freightrate_step")],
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
                        editable=False,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="cover",
                    ),
                ),
                (
                    "is_listed",
                    models.BooleanField(
                        default=True,
                        help_text="Off sale, it can still be supplied to the cloud warehouse.",
                        verbose_name="on sale in the shop",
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
            name="Material",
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
                ("submitted_at", models.DateTimeField(null=True, verbose_name="submitted at")),
                ("audit_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("audit_remark", models.TextField(blank=True, verbose_name="review remark")),
                (
                    "material_type",
                    models.CharField(
                        choices=[
                            ("licence", "Production or trading licence"),
                            ("test_report", "Test report"),
                            ("conformity", "Certificate of conformity"),
                            ("organic", "Organic certificate"),
                            ("green_food", "Green food certificate"),
                            ("geographical_indication", "Geographical indication"),
                            ("other", "Other material"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                ("material_no", models.CharField(max_length=64, verbose_name="document no.")),
                ("issuer", models.CharField(max_length=100, verbose_name="issued by")),
                ("effective_at", models.DateTimeField(verbose_name="valid from")),
                ("expire_at", models.DateTimeField(null=True, verbose_name="no longer valid from")),
                ("reminded_at", models.DateTimeField(null=True, verbose_name="expiry reminder at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Awaiting review"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                            ("void", "Void"),
                        ],
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "attachment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="file",
                    ),
                ),
                (
                    "audit_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewed by",
                    ),
                ),
                (
                    "submitted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="submitted by",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="materials",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
            ],
            options={
                "verbose_name": "product material",
                "verbose_name_plural": "product materials",
                "db_table": "eb_farm_product_material",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        fields=["product", "material_type", "status", "expire_at"], name="idx_material_product"
                    ),
                    models.Index(fields=["status", "expire_at", "id"], name="idx_material_expiry"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("expire_at__isnull", True), ("expire_at__gt", models.F("effective_at")), _connector="OR"
                        ),
                        name="material_period",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AgricultureProfile",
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
                ("submitted_at", models.DateTimeField(null=True, verbose_name="submitted at")),
                ("audit_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("audit_remark", models.TextField(blank=True, verbose_name="review remark")),
                (
                    "source_type",
                    models.CharField(
                        choices=[("farm", "A farm of the platform"), ("supplier", "A supplier")],
                        default="supplier",
                        max_length=16,
                        verbose_name="comes from",
                    ),
                ),
                ("supplier_name", models.CharField(blank=True, max_length=100, verbose_name="supplier")),
                (
                    "origin_code",
                    models.CharField(
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="place of origin",
                    ),
                ),
                ("origin_detail", models.CharField(blank=True, max_length=100, verbose_name="town, village or plot")),
                ("public_description", models.TextField(max_length=5000, verbose_name="public description")),
                (
                    "supply_eligible",
                    models.BooleanField(null=True, verbose_name="may be supplied to the cloud warehouse"),
                ),
                (
                    "current_trace_archive_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="current trace archive"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pending_review", "Awaiting review"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "audit_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewed by",
                    ),
                ),
                (
                    "farm",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="profiles",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "submitted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="submitted by",
                    ),
                ),
                (
                    "product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="profile",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
            ],
            options={
                "verbose_name": "agriculture profile",
                "verbose_name_plural": "agriculture profiles",
                "db_table": "eb_farm_product_agriculture_profile",
                "permissions": [
                    ("edit_profile", "Write agriculture profiles and submit materials"),
                    ("review_profile", "Review agriculture profiles and materials"),
                ],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("farm__isnull", False), ("source_type", "farm"), ("supplier_name", "")),
                            models.Q(
                                ("farm__isnull", True),
                                ("source_type", "supplier"),
                                models.Q(("supplier_name", ""), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="profile_has_its_source",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ProductImage",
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
                ("position", models.IntegerField(verbose_name="picture order")),
                ("removed_at", models.DateTimeField(null=True, verbose_name="removed at")),
                (
                    "attachment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="file",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="images",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
            ],
            options={
                "verbose_name": "product picture",
                "verbose_name_plural": "product pictures",
                "default_permissions": ("view",),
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
                            ("opening", "Opening stock"),
                            ("adjustment", "Manual adjustment"),
                            ("supply_reserved", "Reserved for a supply"),
                            ("supply_returned", "Returned from a supply"),
                            ("resale_published", "Consigned goods put on sale"),
                            ("resale_withdrawn", "Consigned goods taken off sale"),
                            ("order_placed", "Order placed"),
                            ("order_cancelled", "Order cancelled"),
                            ("refund_returned", "Returned after a refund"),
                            ("buyback", "Bought back"),
                            ("harvest_surplus", "Surplus of a harvest"),
                            ("harvest_withdrawn", "Surplus taken off sale"),
                            ("acquisition", "Acquired by the platform"),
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
                "indexes": [
                    models.Index(fields=["flow_type"], name="catalog_sto_flow_ty_05b159_idx"),
                    models.Index(fields=["business_no"], name="catalog_sto_busines_799627_idx"),
                    models.Index(fields=["created_at"], name="catalog_sto_created_dfa1bd_idx"),
                ],
            },
        ),
    ]
