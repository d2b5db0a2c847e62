from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django_fsm
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields
import apps.overseas.resources.codes
import apps.overseas.resources.models.locations


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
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
                    "code",
                    apps.overseas.resources.codes.LabelCodeField(
                        max_length=40, unique=True, verbose_name="warehouse code"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("address", models.CharField(blank=True, max_length=255, verbose_name="address")),
                (
                    "time_zone",
                    models.CharField(
                        default="America/Los_Angeles",
                        max_length=64,
                        validators=[apps.overseas.resources.models.locations.known_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                ("receiving_enabled", models.BooleanField(default=True, verbose_name="receives goods")),
                (
                    "overflow_warn_count",
                    models.PositiveSmallIntegerField(
                        default=20,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="warn when A0 holds (pallets)",
                    ),
                ),
                (
                    "overflow_warn_hours",
                    models.PositiveSmallIntegerField(
                        default=72,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(8760),
                        ],
                        verbose_name="warn after a stay in A0 of (hours)",
                    ),
                ),
                (
                    "overflow_limit",
                    models.PositiveSmallIntegerField(
                        default=50,
                        validators=[django.core.validators.MaxValueValidator(1000)],
                        verbose_name="A0 holds at most (pallets)",
                    ),
                ),
                (
                    "announced_warning",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("crowded", "A0 is getting crowded"),
                            ("stale", "A pallet has stood in A0 too long"),
                            ("full", "A0 is full"),
                        ],
                        editable=False,
                        max_length=16,
                        verbose_name="last A0 warning sent",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("enabled", "Enabled"), ("disabled", "Disabled")],
                        default="enabled",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "overseas warehouse",
                "verbose_name_plural": "overseas warehouses",
                "db_table": "wh_warehouse",
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("overflow_warn_count__lte", models.F("overflow_limit"))),
                        name="overflow_warns_before_it_stops",
                        violation_error_message="A0 must warn at or below its limit.",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Location",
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
                ("customer_id", models.PositiveBigIntegerField(default=0, verbose_name="customer scope")),
                (
                    "location_code",
                    apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="slot code"),
                ),
                ("zone_code", apps.core.types.fields.KeyField(max_length=40, verbose_name="storage zone")),
                (
                    "location_type",
                    models.CharField(
                        choices=[
                            ("VIRTUAL", "Receiving area"),
                            ("NORMAL", "Normal slot"),
                            ("SHARED_OVERFLOW", "A0 overflow"),
                        ],
                        default="NORMAL",
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("shared_overflow", models.BooleanField(default=False, verbose_name="is A0")),
                (
                    "status",
                    models.CharField(
                        choices=[("ACTIVE", "Shared"), ("IDLE", "Vacant"), ("OCCUPIED", "Occupied")],
                        default="IDLE",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                ("blocked", models.BooleanField(default=False, verbose_name="reported blocked")),
                ("disabled_reason", models.CharField(blank=True, max_length=500, verbose_name="why it is disabled")),
                (
                    "max_load_kg",
                    models.DecimalField(
                        blank=True,
                        decimal_places=3,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="maximum load (kg)",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="locations",
                        to="resources.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
            ],
            options={
                "verbose_name": "slot",
                "verbose_name_plural": "slots and A0",
                "db_table": "wh_location",
                "permissions": [
                    ("manage_location", "Create, edit, disable and delete slots"),
                    ("report_location", "Report a blocked slot"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        fields=["warehouse", "status", "enabled", "zone_code", "location_code"],
                        name="idx_location_free",
                    ),
                    models.Index(fields=["warehouse", "zone_code", "location_code"], name="idx_location_zone"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("warehouse", "location_code"), name="uk_location_code"),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("location_type", "NORMAL"),
                                ("shared_overflow", False),
                                ("status__in", ["IDLE", "OCCUPIED"]),
                            ),
                            models.Q(
                                ("enabled", True),
                                ("location_type", "VIRTUAL"),
                                ("shared_overflow", False),
                                ("status", "ACTIVE"),
                            ),
                            models.Q(
                                ("customer_id", 0),
                                ("enabled", True),
                                ("location_code", "A0"),
                                ("location_type", "SHARED_OVERFLOW"),
                                ("max_load_kg", Decimal("999999999.000")),
                                ("max_load_kg__isnull", False),
                                ("shared_overflow", True),
                                ("status", "ACTIVE"),
                                ("zone_code", "OVERFLOW"),
                            ),
                            _connector="OR",
                        ),
                        name="location_type_matrix",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Pallet",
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
                ("customer_id", models.PositiveBigIntegerField(default=0, verbose_name="customer scope")),
                (
                    "pallet_code",
                    apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="pallet code"),
                ),
                (
                    "location_type",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("VIRTUAL", "Receiving area"),
                            ("NORMAL", "Normal slot"),
                            ("SHARED_OVERFLOW", "A0 overflow"),
                        ],
                        max_length=16,
                        verbose_name="slot type",
                    ),
                ),
                (
                    "exclusive_location",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(location_type="NORMAL", then=models.F("location")),
                            output_field=models.BigIntegerField(),
                        ),
                        null=True,
                        output_field=models.BigIntegerField(),
                        unique=True,
                    ),
                ),
                ("placed_at", models.DateTimeField(null=True, verbose_name="in this slot since")),
                (
                    "capacity_cbm",
                    models.DecimalField(
                        decimal_places=3, default=Decimal("1.800"), max_digits=6, verbose_name="capacity (m³)"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("ACTIVE", "In use"), ("RELEASED", "Emptied"), ("SCRAPPED", "Scrapped")],
                        default="ACTIVE",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "location",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pallets",
                        to="resources.location",
                        verbose_name="slot",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="resources.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
            ],
            options={
                "verbose_name": "physical pallet",
                "verbose_name_plural": "physical pallets",
                "db_table": "wh_pallet",
                "permissions": [("scrap_pallet", "Scrap empty pallets")],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["pallet_code"], name="wh_pallet_pallet__0807c0_idx")],
                "constraints": [models.UniqueConstraint(fields=("warehouse", "pallet_code"), name="uk_pallet_code")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PalletOperation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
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
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                (
                    "operation_key",
                    apps.core.types.fields.KeyField(max_length=100, unique=True, verbose_name="operation key"),
                ),
                (
                    "operation_type",
                    models.CharField(
                        choices=[
                            ("RESERVE", "Taken into use"),
                            ("MOVE", "Moved"),
                            ("COMPENSATE", "Move undone"),
                            ("REPAIR", "Position repaired"),
                            ("RELEASE", "Emptied"),
                            ("SCRAP", "Scrapped"),
                        ],
                        max_length=16,
                        verbose_name="operation",
                    ),
                ),
                ("from_location_code", models.CharField(blank=True, max_length=40, verbose_name="from slot")),
                ("to_location_code", models.CharField(blank=True, max_length=40, verbose_name="to slot")),
                (
                    "after_location_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="slot afterwards"
                    ),
                ),
                ("after_version", models.PositiveIntegerField(verbose_name="pallet version afterwards")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                (
                    "pallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="operations",
                        to="resources.pallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "pallet operation",
                "verbose_name_plural": "pallet operations",
                "db_table": "wh_pallet_operation",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="ResourceLock",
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
                ("customer_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="customer")),
                (
                    "reservation_key",
                    apps.core.types.fields.KeyField(max_length=100, unique=True, verbose_name="reservation key"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("ACTIVE", "In use"), ("RELEASED", "Given up")],
                        db_index=True,
                        default="ACTIVE",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "location",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="resources.location",
                        verbose_name="slot",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="locks",
                        to="resources.pallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "resource lock",
                "verbose_name_plural": "resource locks",
                "db_table": "wh_resource_lock",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="BatchItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "batch_key",
                    apps.core.types.fields.KeyField(db_index=True, max_length=90, verbose_name="request key"),
                ),
                (
                    "reserved_location_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="slot when reserved"),
                ),
                ("already_placed", models.BooleanField(verbose_name="was already placed")),
                (
                    "pallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="resources.pallet",
                        verbose_name="pallet",
                    ),
                ),
                (
                    "lock",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        to="resources.resourcelock",
                        verbose_name="resource lock",
                    ),
                ),
            ],
            options={
                "verbose_name": "pallet request",
                "verbose_name_plural": "pallet requests",
                "db_table": "wh_pallet_batch_item",
                "default_permissions": ("view",),
            },
        ),
    ]
