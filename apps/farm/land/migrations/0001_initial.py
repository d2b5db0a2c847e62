from decimal import Decimal

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.attachments.addresses
import apps.core.clock
import apps.core.commands.forms
import apps.core.types.fields
import apps.core.types.quantities


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("orders", "0001_initial"),
        ("places", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Crop",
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
                ("name", models.CharField(max_length=50, verbose_name="name")),
                ("variety", models.CharField(blank=True, max_length=50, verbose_name="variety")),
                (
                    "cycle_days",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="days until output",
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
                        default="kg",
                        max_length=8,
                        verbose_name="unit",
                    ),
                ),
                (
                    "image",
                    models.CharField(
                        blank=True,
                        editable=False,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="picture",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("enabled", "Enabled"), ("disabled", "Disabled")],
                        default="enabled",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "crop",
                "verbose_name_plural": "crops",
                "db_table": "eb_farm_crop",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [models.UniqueConstraint(fields=("name", "variety"), name="uk_crop")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="LandPlan",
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
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("introduction", models.TextField(blank=True, max_length=5000, verbose_name="introduction")),
                (
                    "cover_image",
                    models.CharField(
                        blank=True,
                        editable=False,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="cover",
                    ),
                ),
                (
                    "term_days",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="term (days)",
                    ),
                ),
                (
                    "season_start_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="No term starts earlier. Leave it empty if terms may start at once.",
                        null=True,
                        validators=[apps.core.commands.forms.plausible_year],
                        verbose_name="season starts at",
                    ),
                ),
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
                    "service_rate",
                    apps.core.types.fields.RateField(
                        help_text="The rest of the price is the value of what is delivered.",
                        verbose_name="value of the service",
                    ),
                ),
                (
                    "promised_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="promised quantity",
                    ),
                ),
                (
                    "minimum_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        help_text="Below it the buyer may insist on a refund.",
                        max_digits=14,
                        verbose_name="guaranteed minimum",
                    ),
                ),
                (
                    "promised_unit",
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
                        default="kg",
                        max_length=8,
                        verbose_name="unit of delivery",
                    ),
                ),
                (
                    "delay_tolerance_days",
                    models.PositiveSmallIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(365),
                        ],
                        verbose_name="tolerated delay (days)",
                    ),
                ),
                (
                    "exception_confirmation_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="time to answer an incident plan (days)",
                    ),
                ),
                (
                    "exception_rules",
                    models.TextField(blank=True, max_length=2000, verbose_name="what happens after a mishap"),
                ),
                (
                    "unit_weight",
                    apps.core.types.quantities.QuantityField(
                        blank=True,
                        decimal_places=3,
                        help_text="For freight by weight, when the unit of delivery is not a weight.",
                        max_digits=14,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="shipping weight of one unit (kg)",
                    ),
                ),
                ("delivery_rules", models.TextField(blank=True, max_length=2000, verbose_name="how it is delivered")),
                (
                    "sale_capacity",
                    apps.core.types.fields.UnitsField(
                        help_text="How many orders it takes in all.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="sale capacity",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("enabled", "Open for orders"), ("disabled", "Closed for orders")],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "plan_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("LP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="plan number",
                    ),
                ),
                (
                    "allocation_type",
                    models.CharField(
                        choices=[("whole", "A whole plot"), ("share", "A share of a plot")],
                        max_length=16,
                        verbose_name="allocated as",
                    ),
                ),
                (
                    "area",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        help_text="A whole plot has at least this much.",
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="area let",
                    ),
                ),
                (
                    "area_unit",
                    models.CharField(
                        choices=[("m2", "m²"), ("mu", "mu")], default="m2", max_length=8, verbose_name="unit of area"
                    ),
                ),
                (
                    "farm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "freight_template",
                    models.ForeignKey(
                        blank=True,
                        help_text="Without one the price includes the freight.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.freighttemplate",
                        verbose_name="freight template",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave it empty for the whole farm.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
            ],
            options={
                "verbose_name": "land plan",
                "verbose_name_plural": "land plans",
                "db_table": "eb_farm_land_plan",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="LandPlanCrop",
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
                    "crop",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="land.crop",
                        verbose_name="crop",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="land.landplan",
                        verbose_name="land plan",
                    ),
                ),
            ],
            options={
                "verbose_name": "crop on offer",
                "verbose_name_plural": "crops on offer",
                "db_table": "eb_farm_land_plan_crop",
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("plan", "crop"), name="uk_land_plan_crop")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="LandOrder",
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
                ("product_name", models.CharField(max_length=120, verbose_name="what is delivered")),
                (
                    "promised_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="promised quantity"
                    ),
                ),
                (
                    "minimum_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="guaranteed minimum"
                    ),
                ),
                (
                    "promised_unit",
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
                        verbose_name="unit of delivery",
                    ),
                ),
                (
                    "remaining_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="remaining entitlement"
                    ),
                ),
                (
                    "on_the_way_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        default=Decimal("0.000"),
                        max_digits=14,
                        verbose_name="allocated, not yet delivered",
                    ),
                ),
                (
                    "delivered_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="delivered so far"
                    ),
                ),
                (
                    "refunded_unfulfilled_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="given up and refunded"
                    ),
                ),
                (
                    "refund_pending_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        default=Decimal("0.000"),
                        max_digits=14,
                        verbose_name="held for a refund request",
                    ),
                ),
                (
                    "service_refund_base_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="refund base of the service"
                    ),
                ),
                (
                    "delivery_refund_base_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="refund base of the deliveries"
                    ),
                ),
                (
                    "refunded_unfulfilled_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="refunded amount"
                    ),
                ),
                ("unserved_days", models.PositiveIntegerField(default=0, verbose_name="days not served")),
                ("delay_tolerance_days", models.PositiveSmallIntegerField(verbose_name="tolerated delay (days)")),
                (
                    "exception_confirmation_days",
                    models.PositiveSmallIntegerField(verbose_name="time to answer an incident plan (days)"),
                ),
                ("allocated_at", models.DateTimeField(null=True, verbose_name="allocated at")),
                ("term_start_at", models.DateTimeField(null=True, verbose_name="term starts at")),
                ("term_end_at", models.DateTimeField(null=True, verbose_name="term ends at")),
                ("terminated_at", models.DateTimeField(null=True, verbose_name="ended early at")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                (
                    "rule_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="terms as bought",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("pending_allocation", "To be allocated"),
                            ("allocated", "Allocated, not yet begun"),
                            ("effective", "In service"),
                            ("awaiting_delivery", "Term over, deliveries open"),
                            ("completed", "Completed"),
                            ("closed_early", "Ended early"),
                            ("cancelled", "Cancelled"),
                            ("refunded", "Refunded"),
                        ],
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "right_no",
                    apps.core.types.fields.NumberField(
                        db_column="land_order_no",
                        default=apps.core.types.fields.NextNumber("LO"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="land order no.",
                    ),
                ),
                (
                    "expected_output_at",
                    models.DateTimeField(
                        db_column="expected_harvest_at", null=True, verbose_name="harvest expected at"
                    ),
                ),
                (
                    "crop",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="land.crop",
                        verbose_name="crop",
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
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "order_product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.orderline",
                        verbose_name="order line",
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
                    "zone",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rights",
                        to="land.landplan",
                        verbose_name="land plan",
                    ),
                ),
            ],
            options={
                "verbose_name": "land order",
                "verbose_name_plural": "land orders",
                "db_table": "eb_farm_land_order",
                "permissions": [
                    ("allocate_landorder", "Allocate plots"),
                    ("refund_landorder", "Request refunds of land orders"),
                ],
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["plan", "status"], name="idx_landorder_plan"),
                    models.Index(fields=["status", "term_end_at", "id"], name="idx_landorder_term"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("refund_pending_qty__gte", 0),
                            ("remaining_qty__gte", models.F("refund_pending_qty")),
                            ("delivered_qty__gte", 0),
                            ("on_the_way_qty__gte", 0),
                            ("refunded_unfulfilled_qty__gte", 0),
                        ),
                        name="landorder_entitlement",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="LandRefund",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("cancel", "Cancelled before allocation"),
                            ("give_up", "Entitlement given up"),
                            ("end_early", "Service ended early"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                (
                    "quantity",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="quantity given up"
                    ),
                ),
                ("unserved_days", models.PositiveIntegerField(verbose_name="days not served")),
                (
                    "cumulative_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="due with earlier refunds"
                    ),
                ),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="due this time"),
                ),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, null=True, unique=True, verbose_name="result key"),
                ),
                (
                    "after_sale",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s",
                        to="orders.aftersale",
                        verbose_name="after-sale request",
                    ),
                ),
                (
                    "right",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="land.landorder",
                        verbose_name="land order",
                    ),
                ),
            ],
            options={
                "verbose_name": "land refund",
                "verbose_name_plural": "land refunds",
                "db_table": "eb_farm_land_refund",
                "abstract": False,
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="PlotOccupancy",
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
                ("start_at", models.DateTimeField(verbose_name="held from")),
                ("end_at", models.DateTimeField(verbose_name="held until")),
                (
                    "reservation_token_hash",
                    apps.core.types.fields.KeyField(blank=True, max_length=64, verbose_name="reservation token"),
                ),
                ("locked_at", models.DateTimeField(verbose_name="reserved at")),
                ("lock_expires_at", models.DateTimeField(verbose_name="confirm before")),
                ("confirmed_at", models.DateTimeField(null=True, verbose_name="confirmed at")),
                ("actual_end_at", models.DateTimeField(null=True, verbose_name="let go at")),
                (
                    "replacement_reason",
                    models.CharField(blank=True, max_length=500, verbose_name="why it was replaced"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("awaiting_confirmation", "Reserved, to be confirmed"),
                            ("confirmed", "Confirmed, not yet begun"),
                            ("effective", "In effect"),
                            ("frozen", "Frozen"),
                            ("replaced", "Replaced by another"),
                            ("released", "Released"),
                            ("expired", "Reservation expired"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="awaiting_confirmation",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "allocation_no",
                    apps.core.types.fields.NumberField(
                        db_column="occupancy_no",
                        default=apps.core.types.fields.NextNumber("OC"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="occupancy no.",
                    ),
                ),
                (
                    "planting_batch_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="planting batch"
                    ),
                ),
                (
                    "allocation_type",
                    models.CharField(
                        choices=[("whole", "A whole plot"), ("share", "A share of a plot")],
                        max_length=16,
                        verbose_name="allocated as",
                    ),
                ),
                (
                    "occupied_area",
                    apps.core.types.quantities.QuantityField(decimal_places=3, max_digits=14, verbose_name="area let"),
                ),
                (
                    "area_unit",
                    models.CharField(
                        choices=[("m2", "m²"), ("mu", "mu")], default="m2", max_length=8, verbose_name="unit of area"
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="occupancies",
                        to="places.plot",
                        verbose_name="plot",
                    ),
                ),
                (
                    "replaces_allocation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="land.plotoccupancy",
                        verbose_name="in place of",
                    ),
                ),
                (
                    "reserved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reserved by",
                    ),
                ),
                (
                    "right",
                    models.ForeignKey(
                        db_column="land_order_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="land.landorder",
                        verbose_name="land order",
                    ),
                ),
            ],
            options={
                "verbose_name": "plot occupancy",
                "verbose_name_plural": "plot occupancies",
                "db_table": "eb_farm_plot_occupancy",
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["status", "lock_expires_at", "id"], name="idx_occupancy_expiry"),
                    models.Index(fields=["plot", "status", "start_at", "end_at"], name="idx_occupancy_overlap"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("end_at__gt", models.F("start_at"))), name="plotoccupancy_period"
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.AddField(
            model_name="landplan",
            name="crops",
            field=models.ManyToManyField(
                related_name="plans", through="land.LandPlanCrop", to="land.crop", verbose_name="crops"
            ),
        ),
        migrations.AddField(
            model_name="landorder",
            name="current_allocation",
            field=models.OneToOneField(
                db_column="current_occupancy_id",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="land.plotoccupancy",
                verbose_name="plot occupancy",
            ),
        ),
    ]
