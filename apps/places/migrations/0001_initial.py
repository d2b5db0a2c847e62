from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django_fsm
from django.db import migrations, models

import apps.attachments.addresses
import apps.core.clock
import apps.core.types.fields
import apps.core.types.quantities


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Farm",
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
                    "longitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (GCJ02)",
                    ),
                ),
                (
                    "latitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (GCJ02)",
                    ),
                ),
                (
                    "coordinate_system",
                    models.CharField(blank=True, editable=False, max_length=8, verbose_name="coordinate system"),
                ),
                (
                    "farm_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("FM"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="farm no.",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "province_code",
                    models.CharField(
                        blank=True,
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="province code",
                    ),
                ),
                (
                    "city_code",
                    models.CharField(
                        blank=True,
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="city code",
                    ),
                ),
                (
                    "district_code",
                    models.CharField(
                        blank=True,
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="district code",
                    ),
                ),
                ("public_address", models.CharField(max_length=255, verbose_name="public address")),
                ("detail_address", models.CharField(blank=True, max_length=255, verbose_name="internal address")),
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
                ("manager_name", models.CharField(blank=True, max_length=50, verbose_name="person in charge")),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("enabled", "Enabled"), ("disabled", "Disabled")],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "farm",
                "verbose_name_plural": "farms",
                "db_table": "eb_farm_farm",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("latitude__isnull", True), ("longitude__isnull", True)),
                            models.Q(
                                ("latitude__isnull", False),
                                ("latitude__range", (-90, 90)),
                                ("longitude__isnull", False),
                                ("longitude__range", (-180, 180)),
                                models.Q(("latitude", 0), ("longitude", 0), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="places_farm_point",
                        violation_error_message="Enter both longitude and latitude, or neither. 0,0 is not a place.",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PickupPoint",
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
                    "longitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (GCJ02)",
                    ),
                ),
                (
                    "latitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (GCJ02)",
                    ),
                ),
                (
                    "coordinate_system",
                    models.CharField(blank=True, editable=False, max_length=8, verbose_name="coordinate system"),
                ),
                (
                    "pickup_point_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="pickup point no.",
                    ),
                ),
                (
                    "owner_type",
                    models.CharField(
                        choices=[("platform", "Platform")],
                        default="platform",
                        editable=False,
                        max_length=16,
                        verbose_name="run by",
                    ),
                ),
                ("owner_id", models.PositiveBigIntegerField(default=0, editable=False, verbose_name="owner id")),
                (
                    "business_types",
                    models.CharField(
                        choices=[("cloud", "Cloud warehouse")],
                        default="cloud",
                        editable=False,
                        max_length=32,
                        verbose_name="business line",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "province_code",
                    models.CharField(
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="province code",
                    ),
                ),
                (
                    "city_code",
                    models.CharField(
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="city code",
                    ),
                ),
                (
                    "district_code",
                    models.CharField(
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{6}\\Z", "Enter the six-digit administrative division code."
                            )
                        ],
                        verbose_name="district code",
                    ),
                ),
                ("public_address", models.CharField(max_length=255, verbose_name="public address")),
                ("detail_address", models.CharField(blank=True, max_length=255, verbose_name="internal address")),
                ("business_hours", models.JSONField(blank=True, default=list, verbose_name="opening hours")),
                ("contact_name", models.CharField(max_length=50, verbose_name="contact person")),
                (
                    "contact_phone",
                    models.CharField(
                        max_length=21,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\+?[0-9][0-9 -]{5,18}[0-9]\\Z", "Enter a phone number, such as 0571-88880000."
                            )
                        ],
                        verbose_name="contact phone",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("enabled", "Enabled"), ("disabled", "Disabled")],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "pickup point",
                "verbose_name_plural": "pickup points",
                "db_table": "eb_farm_pickup_point",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "indexes": [models.Index(fields=["status", "owner_type", "owner_id"], name="idx_pickup_point_owner")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("latitude__isnull", True), ("longitude__isnull", True)),
                            models.Q(
                                ("latitude__isnull", False),
                                ("latitude__range", (-90, 90)),
                                ("longitude__isnull", False),
                                ("longitude__range", (-180, 180)),
                                models.Q(("latitude", 0), ("longitude", 0), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="places_pickuppoint_point",
                        violation_error_message="Enter both longitude and latitude, or neither. 0,0 is not a place.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("business_types", "cloud")), name="pickup_point_cloud_only"
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Warehouse",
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
                    "longitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (GCJ02)",
                    ),
                ),
                (
                    "latitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (GCJ02)",
                    ),
                ),
                (
                    "coordinate_system",
                    models.CharField(blank=True, editable=False, max_length=8, verbose_name="coordinate system"),
                ),
                (
                    "warehouse_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("WH"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="warehouse no.",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "warehouse_type",
                    models.CharField(
                        choices=[("ambient", "Ambient"), ("chilled", "Chilled"), ("frozen", "Deep-frozen")],
                        default="ambient",
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("manager_name", models.CharField(blank=True, max_length=50, verbose_name="person in charge")),
                ("internal_address", models.CharField(blank=True, max_length=255, verbose_name="internal address")),
                ("usage_note", models.CharField(blank=True, max_length=255, verbose_name="temperature and use")),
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
                        related_name="warehouses",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
            ],
            options={
                "verbose_name": "warehouse",
                "verbose_name_plural": "warehouses",
                "db_table": "eb_farm_warehouse",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("latitude__isnull", True), ("longitude__isnull", True)),
                            models.Q(
                                ("latitude__isnull", False),
                                ("latitude__range", (-90, 90)),
                                ("longitude__isnull", False),
                                ("longitude__range", (-180, 180)),
                                models.Q(("latitude", 0), ("longitude", 0), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="places_warehouse_point",
                        violation_error_message="Enter both longitude and latitude, or neither. 0,0 is not a place.",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Zone",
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
                    "longitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (GCJ02)",
                    ),
                ),
                (
                    "latitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (GCJ02)",
                    ),
                ),
                (
                    "coordinate_system",
                    models.CharField(blank=True, editable=False, max_length=8, verbose_name="coordinate system"),
                ),
                ("zone_no", models.CharField(max_length=32, verbose_name="zone no.")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("planting", "Growing crops"),
                            ("livestock", "Keeping animals"),
                            ("mixed", "Crops and animals"),
                        ],
                        default="planting",
                        max_length=16,
                        verbose_name="used for",
                    ),
                ),
                (
                    "area",
                    apps.core.types.quantities.QuantityField(
                        blank=True,
                        decimal_places=3,
                        max_digits=14,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="total area",
                    ),
                ),
                (
                    "area_unit",
                    models.CharField(
                        choices=[("m2", "m²"), ("mu", "mu")], default="m2", max_length=8, verbose_name="unit of area"
                    ),
                ),
                (
                    "sketch_image",
                    models.CharField(
                        blank=True,
                        editable=False,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="sketch map",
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
                        related_name="zones",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
            ],
            options={
                "verbose_name": "farm zone",
                "verbose_name_plural": "farm zones",
                "db_table": "eb_farm_zone",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("latitude__isnull", True), ("longitude__isnull", True)),
                            models.Q(
                                ("latitude__isnull", False),
                                ("latitude__range", (-90, 90)),
                                ("longitude__isnull", False),
                                ("longitude__range", (-180, 180)),
                                models.Q(("latitude", 0), ("longitude", 0), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="places_zone_point",
                        violation_error_message="Enter both longitude and latitude, or neither. 0,0 is not a place.",
                    ),
                    models.UniqueConstraint(fields=("farm", "zone_no"), name="uk_farm_zone"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="WarehouseLocation",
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
                ("location_no", models.CharField(max_length=32, verbose_name="location no.")),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                ("area", models.CharField(blank=True, max_length=32, verbose_name="area")),
                ("shelf", models.CharField(blank=True, max_length=32, verbose_name="shelf")),
                ("level", models.CharField(blank=True, max_length=32, verbose_name="level")),
                ("allowed_categories", models.CharField(blank=True, max_length=255, verbose_name="allowed goods")),
                ("capacity_note", models.CharField(blank=True, max_length=255, verbose_name="capacity")),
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
                    "warehouse",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="locations",
                        to="places.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
            ],
            options={
                "verbose_name": "warehouse location",
                "verbose_name_plural": "warehouse locations",
                "db_table": "eb_farm_warehouse_location",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.UniqueConstraint(fields=("warehouse", "location_no"), name="uk_warehouse_location")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Plot",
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
                    "longitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (GCJ02)",
                    ),
                ),
                (
                    "latitude",
                    models.DecimalField(
                        blank=True,
                        decimal_places=7,
                        max_digits=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (GCJ02)",
                    ),
                ),
                (
                    "coordinate_system",
                    models.CharField(blank=True, editable=False, max_length=8, verbose_name="coordinate system"),
                ),
                ("plot_no", models.CharField(max_length=32, verbose_name="plot no.")),
                (
                    "area",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="total area",
                    ),
                ),
                (
                    "rentable_area",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="rentable area"
                    ),
                ),
                (
                    "area_unit",
                    models.CharField(
                        choices=[("m2", "m²"), ("mu", "mu")], default="m2", max_length=8, verbose_name="unit of area"
                    ),
                ),
                ("soil", models.CharField(blank=True, max_length=100, verbose_name="soil")),
                ("purpose", models.CharField(blank=True, max_length=100, verbose_name="used for")),
                (
                    "location_note",
                    models.CharField(
                        blank=True,
                        help_text="Its tenants can read this.",
                        max_length=255,
                        verbose_name="where to find it",
                    ),
                ),
                (
                    "sketch_image",
                    models.CharField(
                        blank=True,
                        editable=False,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="sketch map",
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
                        related_name="plots",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plots",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
            ],
            options={
                "verbose_name": "plot",
                "verbose_name_plural": "plots",
                "db_table": "eb_farm_plot",
                "abstract": False,
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("latitude__isnull", True), ("longitude__isnull", True)),
                            models.Q(
                                ("latitude__isnull", False),
                                ("latitude__range", (-90, 90)),
                                ("longitude__isnull", False),
                                ("longitude__range", (-180, 180)),
                                models.Q(("latitude", 0), ("longitude", 0), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="places_plot_point",
                        violation_error_message="Enter both longitude and latitude, or neither. 0,0 is not a place.",
                    ),
                    models.UniqueConstraint(fields=("farm", "plot_no"), name="uk_farm_plot"),
                    models.CheckConstraint(
                        condition=models.Q(("rentable_area__lte", models.F("area"))),
                        name="plot_rentable_area",
                        violation_error_message="The rentable area cannot exceed the total area.",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
