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
            name="AdoptionCategory",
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
                ("name", models.CharField(max_length=50, unique=True, verbose_name="name")),
                (
                    "suggested_mode",
                    models.CharField(
                        choices=[("single", "One animal"), ("share", "Shares of a breeding batch")],
                        max_length=16,
                        verbose_name="usually adopted as",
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
                "verbose_name": "adoption category",
                "verbose_name_plural": "adoption categories",
                "db_table": "eb_farm_adoption_category",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Enclosure",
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
                ("enclosure_no", models.CharField(max_length=32, verbose_name="enclosure no.")),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                (
                    "capacity",
                    apps.core.types.fields.UnitsField(
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="room for (animals or hives)",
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
                (
                    "farm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="enclosures",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="enclosures",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
            ],
            options={
                "verbose_name": "enclosure",
                "verbose_name_plural": "enclosures",
                "db_table": "eb_farm_enclosure",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [models.UniqueConstraint(fields=("farm", "enclosure_no"), name="uk_farm_enclosure")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Breed",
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
                ("output_name", models.CharField(max_length=50, verbose_name="what is delivered")),
                (
                    "expected_output_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="expected from one animal",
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
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="breeds",
                        to="adoption.adoptioncategory",
                        verbose_name="adoption category",
                    ),
                ),
            ],
            options={
                "verbose_name": "breed",
                "verbose_name_plural": "breeds",
                "db_table": "eb_farm_breed",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [models.UniqueConstraint(fields=("category", "name"), name="uk_breed")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Animal",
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
                    "asset_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("AN"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="asset no.",
                    ),
                ),
                (
                    "ear_tag",
                    models.CharField(blank=True, max_length=32, null=True, unique=True, verbose_name="ear tag"),
                ),
                ("born_on", models.DateField(blank=True, null=True, verbose_name="born on")),
                ("arrived_on", models.DateField(verbose_name="arrived on")),
                (
                    "health_status",
                    models.CharField(
                        choices=[("healthy", "Healthy"), ("watched", "Under observation"), ("sick", "Sick")],
                        default="healthy",
                        max_length=16,
                        verbose_name="health",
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
                        choices=[("on_farm", "On the farm"), ("left", "Left the farm"), ("dead", "Dead")],
                        default="on_farm",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "breed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="animals",
                        to="adoption.breed",
                        verbose_name="breed",
                    ),
                ),
                (
                    "enclosure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="animals",
                        to="adoption.enclosure",
                        verbose_name="enclosure",
                    ),
                ),
            ],
            options={
                "verbose_name": "animal",
                "verbose_name_plural": "animals",
                "db_table": "eb_farm_animal_asset",
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AdoptionPlan",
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
                        default=apps.core.types.fields.NextNumber("AP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="plan number",
                    ),
                ),
                (
                    "allocation_mode",
                    models.CharField(
                        choices=[("single", "One animal"), ("share", "Shares of a breeding batch")],
                        max_length=16,
                        verbose_name="allocated as",
                    ),
                ),
                (
                    "share_qty",
                    apps.core.types.fields.UnitsField(
                        default=1,
                        help_text="For each order.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="shares",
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
                (
                    "breed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plans",
                        to="adoption.breed",
                        verbose_name="breed",
                    ),
                ),
            ],
            options={
                "verbose_name": "adoption plan",
                "verbose_name_plural": "adoption plans",
                "db_table": "eb_farm_adoption_plan",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="BreedingBatch",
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
                        default=apps.core.types.fields.NextNumber("BB"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="breeding batch no.",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "total_qty",
                    apps.core.types.fields.UnitsField(
                        validators=[django.core.validators.MinValueValidator(1)], verbose_name="animals or hives"
                    ),
                ),
                ("allocatable_shares", apps.core.types.fields.UnitsField(verbose_name="shares to allocate")),
                (
                    "start_at",
                    models.DateTimeField(
                        validators=[apps.core.commands.forms.plausible_year], verbose_name="reared from"
                    ),
                ),
                (
                    "end_at",
                    models.DateTimeField(
                        validators=[apps.core.commands.forms.plausible_year], verbose_name="reared until"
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
                        choices=[("on_farm", "On the farm"), ("closed", "Closed")],
                        default="on_farm",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "breed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="breeding_batches",
                        to="adoption.breed",
                        verbose_name="breed",
                    ),
                ),
                (
                    "enclosure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="breeding_batches",
                        to="adoption.enclosure",
                        verbose_name="enclosure",
                    ),
                ),
            ],
            options={
                "verbose_name": "breeding batch",
                "verbose_name_plural": "breeding batches",
                "db_table": "eb_farm_breeding_batch",
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("end_at__gt", models.F("start_at"))),
                        name="breeding_batch_period",
                        violation_error_message="A batch must end after it starts.",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AdoptionOrder",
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
                ("expected_output_at", models.DateTimeField(null=True, verbose_name="output expected at")),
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
                        db_column="adoption_order_no",
                        default=apps.core.types.fields.NextNumber("AO"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="adoption order no.",
                    ),
                ),
                (
                    "allocation_mode",
                    models.CharField(
                        choices=[("single", "One animal"), ("share", "Shares of a breeding batch")],
                        max_length=16,
                        verbose_name="allocated as",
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
                        to="adoption.adoptionplan",
                        verbose_name="adoption plan",
                    ),
                ),
                (
                    "breed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.breed",
                        verbose_name="breed",
                    ),
                ),
            ],
            options={
                "verbose_name": "adoption order",
                "verbose_name_plural": "adoption orders",
                "db_table": "eb_farm_adoption_order",
                "permissions": [
                    ("allocate_adoptionorder", "Allocate animals and shares"),
                    ("refund_adoptionorder", "Request refunds of adoption orders"),
                ],
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["plan", "status"], name="idx_adoptionorder_plan"),
                    models.Index(fields=["status", "term_end_at", "id"], name="idx_adoptionorder_term"),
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
                        name="adoptionorder_entitlement",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AdoptionAllocation",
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
                        default=apps.core.types.fields.NextNumber("AA"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="allocation no.",
                    ),
                ),
                (
                    "allocation_mode",
                    models.CharField(
                        choices=[("single", "One animal"), ("share", "Shares of a breeding batch")],
                        max_length=16,
                        verbose_name="allocated as",
                    ),
                ),
                ("share_qty", apps.core.types.fields.UnitsField(null=True, verbose_name="shares")),
                ("start_at", models.DateTimeField(db_column="effective_from", verbose_name="held from")),
                ("end_at", models.DateTimeField(db_column="effective_to", verbose_name="held until")),
                (
                    "replaces_allocation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.adoptionallocation",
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
                        db_column="adoption_order_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="adoption.adoptionorder",
                        verbose_name="adoption order",
                    ),
                ),
                (
                    "animal_asset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="adoption.animal",
                        verbose_name="animal",
                    ),
                ),
                (
                    "breeding_batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allocations",
                        to="adoption.breedingbatch",
                        verbose_name="breeding batch",
                    ),
                ),
                (
                    "enclosure",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.enclosure",
                        verbose_name="enclosure",
                    ),
                ),
            ],
            options={
                "verbose_name": "adoption allocation",
                "verbose_name_plural": "adoption allocations",
                "db_table": "eb_farm_adoption_allocation",
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "lock_expires_at", "id"], name="idx_adoption_expiry")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("end_at__gt", models.F("start_at"))), name="adoptionallocation_period"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("allocation_mode", "single"),
                                ("animal_asset__isnull", False),
                                ("breeding_batch__isnull", True),
                            ),
                            models.Q(
                                ("allocation_mode", "share"),
                                ("animal_asset__isnull", True),
                                ("breeding_batch__isnull", False),
                                ("share_qty__gt", 0),
                            ),
                            _connector="OR",
                        ),
                        name="adoption_allocation_asset",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AdoptionRefund",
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
                        to="adoption.adoptionorder",
                        verbose_name="adoption order",
                    ),
                ),
            ],
            options={
                "verbose_name": "adoption refund",
                "verbose_name_plural": "adoption refunds",
                "db_table": "eb_farm_adoption_refund",
                "abstract": False,
                "default_permissions": ("view",),
            },
        ),
        migrations.AddField(
            model_name="adoptionorder",
            name="current_allocation",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="adoption.adoptionallocation",
                verbose_name="adoption allocation",
            ),
        ),
    ]
