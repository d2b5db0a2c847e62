from decimal import Decimal

import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields
import apps.core.types.quantities


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("adoption", "0001_initial"),
        ("catalog", "0001_initial"),
        ("fulfillment", "0001_initial"),
        ("land", "0001_initial"),
        ("places", "0001_initial"),
        ("production", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="OutputBatch",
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
                    "output_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("OP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="output no.",
                    ),
                ),
                (
                    "output_type",
                    models.CharField(
                        choices=[
                            ("crop", "Crops"),
                            ("meat", "Meat and poultry"),
                            ("eggs", "Eggs"),
                            ("dairy", "Milk"),
                            ("honey", "Honey"),
                            ("other", "Other produce"),
                            ("by_product", "By-product, not owed to buyers"),
                        ],
                        max_length=16,
                        verbose_name="kind of output",
                    ),
                ),
                ("product_name", models.CharField(max_length=120, verbose_name="name of the produce")),
                ("spec", models.CharField(blank=True, max_length=100, verbose_name="grade or size")),
                (
                    "unit_code",
                    models.CharField(
                        choices=[
                            ("kg", "kg"),
                            ("jin", "jin"),
                            ("g", "g"),
                            ("l", "litres"),
                            ("piece", "pieces"),
                            ("head", "head"),
                            ("box", "boxes"),
                            ("jar", "jars"),
                        ],
                        max_length=8,
                        verbose_name="unit",
                    ),
                ),
                (
                    "total_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="total harvested"
                    ),
                ),
                (
                    "pending_inspection_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Awaiting inspection"
                    ),
                ),
                (
                    "qualified_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Passed inspection"
                    ),
                ),
                (
                    "rejected_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Failed inspection"
                    ),
                ),
                (
                    "loss_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Lost in store"
                    ),
                ),
                (
                    "available_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Available"
                    ),
                ),
                (
                    "allocated_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        default=Decimal("0.000"),
                        max_digits=14,
                        verbose_name="Allocated, not yet shipped",
                    ),
                ),
                (
                    "shipped_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Shipped or put on sale"
                    ),
                ),
                (
                    "cancelled_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="Written off"
                    ),
                ),
                ("produced_at", models.DateTimeField(verbose_name="harvested at")),
                ("expire_at", models.DateTimeField(verbose_name="keeps until")),
                ("is_expired", models.BooleanField(default=False, verbose_name="has expired")),
                (
                    "quality_status",
                    models.CharField(
                        choices=[
                            ("pending", "Awaiting inspection"),
                            ("accepted", "Passed inspection"),
                            ("rejected", "Failed inspection"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="quality",
                    ),
                ),
                ("rounds", models.PositiveIntegerField(default=0, verbose_name="rounds of allocation")),
                ("remark", models.TextField(blank=True, verbose_name="remark")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_inspection", "Awaiting inspection"),
                            ("available", "Ready to allocate"),
                            ("fully_allocated", "Fully allocated"),
                            ("frozen", "Frozen"),
                            ("closed", "Closed"),
                        ],
                        default="pending_inspection",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "animal_asset",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outputs",
                        to="adoption.animal",
                        verbose_name="animal",
                    ),
                ),
                (
                    "production_batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outputs",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
                (
                    "reported_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="harvest reported by",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
                (
                    "warehouse_location",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.warehouselocation",
                        verbose_name="warehouse location",
                    ),
                ),
            ],
            options={
                "verbose_name": "output batch",
                "verbose_name_plural": "output batches",
                "db_table": "eb_farm_output_batch",
                "permissions": [
                    ("report_output", "Report harvests"),
                    ("inspect_output", "Inspect output and record its losses"),
                    ("allocate_output", "Allocate, freeze and close output"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["status", "available_qty", "id"], name="idx_output_available"),
                    models.Index(fields=["is_expired", "expire_at", "id"], name="idx_output_expiry"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("allocated_qty__gte", 0), ("available_qty__gte", 0), ("pending_inspection_qty__gte", 0)
                        ),
                        name="output_is_not_overdrawn",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Shortfall",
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
                    "shortfall_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("SH"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="shortfall no.",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("shortfall", "No more output will come"), ("delay", "Later than tolerated")],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                (
                    "quantity",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="owed when found"
                    ),
                ),
                (
                    "unit_code",
                    models.CharField(
                        choices=[
                            ("kg", "kg"),
                            ("jin", "jin"),
                            ("g", "g"),
                            ("l", "litres"),
                            ("piece", "pieces"),
                            ("head", "head"),
                            ("box", "boxes"),
                            ("jar", "jars"),
                        ],
                        max_length=8,
                        verbose_name="unit",
                    ),
                ),
                ("below_minimum", models.BooleanField(verbose_name="below the guaranteed minimum")),
                ("settled_at", models.DateTimeField(null=True, verbose_name="settled at")),
                (
                    "live_key",
                    apps.core.types.fields.KeyField(max_length=64, null=True, unique=True, verbose_name="unique key"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("unresolved", "Open"), ("settled", "Settled")],
                        db_index=True,
                        default="unresolved",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "adoption_order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="adoption.adoptionorder",
                        verbose_name="adoption order",
                    ),
                ),
                (
                    "farm",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "land_order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="land.landorder",
                        verbose_name="land order",
                    ),
                ),
                (
                    "production_batch",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="shortfalls",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
            ],
            options={
                "verbose_name": "shortfall or delay",
                "verbose_name_plural": "shortfalls and delays",
                "db_table": "eb_farm_output_shortfall",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OutputAllocation",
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
                    "allocation_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("OA"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="allocation no.",
                    ),
                ),
                (
                    "business_type",
                    models.CharField(
                        choices=[
                            ("land", "Land rental"),
                            ("adoption", "Adoption"),
                            ("shop_sku", "Surplus for the shop"),
                        ],
                        max_length=32,
                        verbose_name="business",
                    ),
                ),
                ("business_id", models.BigIntegerField(verbose_name="source id")),
                ("allocation_sequence", models.PositiveIntegerField(verbose_name="delivery round")),
                (
                    "unit_code",
                    models.CharField(
                        choices=[
                            ("kg", "kg"),
                            ("jin", "jin"),
                            ("g", "g"),
                            ("l", "litres"),
                            ("piece", "pieces"),
                            ("head", "head"),
                            ("box", "boxes"),
                            ("jar", "jars"),
                        ],
                        max_length=8,
                        verbose_name="unit",
                    ),
                ),
                (
                    "allocated_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="quantity allocated"
                    ),
                ),
                (
                    "shipped_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="sent out"
                    ),
                ),
                (
                    "received_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="signed for"
                    ),
                ),
                (
                    "returned_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="came back or lost"
                    ),
                ),
                (
                    "cancelled_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="no longer to be sent"
                    ),
                ),
                (
                    "entitlement_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="entitlement used"
                    ),
                ),
                (
                    "entitlement_unit",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("kg", "kg"),
                            ("jin", "jin"),
                            ("g", "g"),
                            ("l", "litres"),
                            ("piece", "pieces"),
                            ("head", "head"),
                            ("box", "boxes"),
                            ("jar", "jars"),
                        ],
                        max_length=8,
                        verbose_name="unit of delivery",
                    ),
                ),
                ("sku_units", apps.core.types.fields.UnitsField(null=True, verbose_name="units put on sale")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("allocated", "Allocated"),
                            ("shipped", "Left the warehouse"),
                            ("cancelled", "Cancelled"),
                            ("returned", "Came back"),
                        ],
                        default="allocated",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "adoption_order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="adoption.adoptionorder",
                        verbose_name="adoption order",
                    ),
                ),
                (
                    "fulfillment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="output_allocations",
                        to="fulfillment.fulfillment",
                        verbose_name="fulfillment",
                    ),
                ),
                (
                    "land_order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="land.landorder",
                        verbose_name="land order",
                    ),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="output_allocations",
                        to="catalog.sku",
                        verbose_name="SKU",
                    ),
                ),
                (
                    "stock_flow",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="output_allocation",
                        to="catalog.stockflow",
                        verbose_name="SKU stock flow",
                    ),
                ),
                (
                    "output_batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="harvest.outputbatch",
                        verbose_name="output batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "output allocation",
                "verbose_name_plural": "output allocations",
                "db_table": "eb_farm_output_allocation",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "output_batch", "id"], name="idx_output_unshipped")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("business_type", "business_id", "allocation_sequence"), name="uk_output_allocation"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("allocated_qty__gt", 0)), name="output_allocation_positive"
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OutputFlow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "flow_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("OF"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="flow no.",
                    ),
                ),
                (
                    "unit_code",
                    models.CharField(
                        choices=[
                            ("kg", "kg"),
                            ("jin", "jin"),
                            ("g", "g"),
                            ("l", "litres"),
                            ("piece", "pieces"),
                            ("head", "head"),
                            ("box", "boxes"),
                            ("jar", "jars"),
                        ],
                        max_length=8,
                        verbose_name="unit",
                    ),
                ),
                (
                    "pool_from",
                    models.CharField(
                        choices=[
                            ("field", "The field"),
                            ("pending_inspection", "Awaiting inspection"),
                            ("rejected", "Failed inspection"),
                            ("loss", "Lost in store"),
                            ("available", "Available"),
                            ("allocated", "Allocated, not yet shipped"),
                            ("shipped", "Shipped or put on sale"),
                            ("cancelled", "Written off"),
                        ],
                        max_length=32,
                        verbose_name="from pool",
                    ),
                ),
                (
                    "pool_to",
                    models.CharField(
                        choices=[
                            ("field", "The field"),
                            ("pending_inspection", "Awaiting inspection"),
                            ("rejected", "Failed inspection"),
                            ("loss", "Lost in store"),
                            ("available", "Available"),
                            ("allocated", "Allocated, not yet shipped"),
                            ("shipped", "Shipped or put on sale"),
                            ("cancelled", "Written off"),
                        ],
                        max_length=32,
                        verbose_name="to pool",
                    ),
                ),
                (
                    "change_qty",
                    apps.core.types.quantities.QuantityField(decimal_places=3, max_digits=14, verbose_name="quantity"),
                ),
                (
                    "before_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="target pool before"
                    ),
                ),
                (
                    "after_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="target pool after"
                    ),
                ),
                (
                    "business_type",
                    models.CharField(
                        choices=[
                            ("harvest", "Harvested"),
                            ("correct", "Report corrected"),
                            ("inspect", "Inspected"),
                            ("loss", "Loss recorded"),
                            ("allocate", "Allocated"),
                            ("cancel", "Allocation cancelled"),
                            ("ship", "Shipped"),
                            ("return", "Came back or went missing"),
                            ("sell", "Put on sale"),
                            ("withdraw", "Taken off sale"),
                            ("expire", "Expired"),
                            ("close", "Batch closed"),
                        ],
                        max_length=32,
                        verbose_name="cause",
                    ),
                ),
                ("business_id", models.BigIntegerField(verbose_name="source id")),
                ("remark", models.TextField(blank=True, verbose_name="remark")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                (
                    "output_batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="harvest.outputbatch",
                        verbose_name="output batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "output flow",
                "verbose_name_plural": "output flows",
                "db_table": "eb_farm_output_inventory_flow",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("change_qty__gt", 0)), name="output_flow_positive")
                ],
            },
        ),
    ]
