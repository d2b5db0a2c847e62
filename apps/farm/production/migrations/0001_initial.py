from decimal import Decimal

import django.core.serializers.json
import django.core.validators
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
        ("core", "0001_initial"),
        ("land", "0001_initial"),
        ("places", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ProductionBatch",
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
                        default=apps.core.types.fields.NextNumber("PB"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="production batch no.",
                    ),
                ),
                ("name", models.CharField(help_text="Its buyers can read this.", max_length=100, verbose_name="name")),
                (
                    "production_type",
                    models.CharField(
                        choices=[("planting", "Planting"), ("livestock", "Livestock")],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("plan_start_at", models.DateTimeField(verbose_name="planned start")),
                ("plan_end_at", models.DateTimeField(verbose_name="planned end")),
                ("actual_start_at", models.DateTimeField(null=True, verbose_name="actual start")),
                ("actual_end_at", models.DateTimeField(null=True, verbose_name="actual end")),
                ("product_name", models.CharField(max_length=120, verbose_name="what it yields")),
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
                    "expected_output_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="expected output",
                    ),
                ),
                (
                    "actual_output_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="actual output"
                    ),
                ),
                ("has_open_exception", models.BooleanField(default=False, verbose_name="has an open incident")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("planned", "Planned"),
                            ("in_progress", "In progress"),
                            ("paused", "Paused"),
                            ("harvesting", "Yielding"),
                            ("exception", "In trouble"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="planned",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "current_stage",
                    models.ForeignKey(
                        db_column="current_stage_code",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="growth stage",
                    ),
                ),
                (
                    "farm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="production_batches",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "manager",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="in charge",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="production_batches",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
            ],
            options={
                "verbose_name": "production batch",
                "verbose_name_plural": "production batches",
                "db_table": "eb_farm_production_batch",
                "permissions": [("manage_productionbatch", "Plan and run production batches")],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "plan_end_at"], name="idx_production_status")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("plan_end_at__gt", models.F("plan_start_at"))),
                        name="production_batch_period",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PlantDetail",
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
                    "area",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.001"))],
                        verbose_name="area planted",
                    ),
                ),
                (
                    "area_unit",
                    models.CharField(
                        choices=[("m2", "m²"), ("mu", "mu")], default="m2", max_length=8, verbose_name="unit of area"
                    ),
                ),
                ("method", models.CharField(blank=True, max_length=100, verbose_name="how it is grown")),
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
                    "current_stage",
                    models.ForeignKey(
                        db_column="current_stage_code",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="growth stage",
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plantings",
                        to="places.plot",
                        verbose_name="plot",
                    ),
                ),
                (
                    "plot_occupancy",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="land.plotoccupancy",
                        verbose_name="plot occupancy",
                    ),
                ),
                (
                    "production_batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plant",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "planting details",
                "verbose_name_plural": "planting details",
                "db_table": "eb_farm_production_plant_detail",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="LivestockDetail",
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
                    "mode",
                    models.CharField(
                        choices=[("single", "One animal"), ("share", "Shares of a breeding batch")],
                        max_length=16,
                        verbose_name="allocated as",
                    ),
                ),
                ("current_qty", apps.core.types.fields.UnitsField(verbose_name="animals or hives now")),
                (
                    "breed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.breed",
                        verbose_name="breed",
                    ),
                ),
                (
                    "breeding_batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rearings",
                        to="adoption.breedingbatch",
                        verbose_name="breeding batch",
                    ),
                ),
                (
                    "current_stage",
                    models.ForeignKey(
                        db_column="current_stage_code",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="growth stage",
                    ),
                ),
                (
                    "enclosure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rearings",
                        to="adoption.enclosure",
                        verbose_name="enclosure",
                    ),
                ),
                (
                    "production_batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="livestock",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "livestock details",
                "verbose_name_plural": "livestock details",
                "db_table": "eb_farm_production_livestock_detail",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="RightLink",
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
                        choices=[
                            ("normal", "Shop order"),
                            ("cloud_primary", "Flash sale"),
                            ("cloud_resale", "Resale"),
                            ("land", "Land rental"),
                            ("adoption", "Adoption"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                ("share_rate", apps.core.types.fields.RateField(verbose_name="share of the batch")),
                (
                    "promised_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="promised quantity"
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
                ("ended_at", models.DateTimeField(null=True, verbose_name="linked until")),
                (
                    "status",
                    models.CharField(
                        choices=[("effective", "In effect"), ("released", "No longer linked")],
                        default="effective",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "adoption_allocation",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.adoptionallocation",
                        verbose_name="adoption allocation",
                    ),
                ),
                (
                    "adoption_order",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="production_links",
                        to="adoption.adoptionorder",
                        verbose_name="adoption order",
                    ),
                ),
                (
                    "land_order",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="production_links",
                        to="land.landorder",
                        verbose_name="land order",
                    ),
                ),
                (
                    "plot_occupancy",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="land.plotoccupancy",
                        verbose_name="plot occupancy",
                    ),
                ),
                (
                    "production_batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="links",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "right served by a batch",
                "verbose_name_plural": "rights served by batches",
                "db_table": "eb_farm_production_right_link",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("production_batch", "plot_occupancy"), name="uk_link_occupancy"),
                    models.UniqueConstraint(
                        fields=("production_batch", "adoption_allocation"), name="uk_link_adoption"
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="TaskSchedule",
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
                ("title", models.CharField(max_length=100, verbose_name="what to do")),
                (
                    "duty_code",
                    models.CharField(
                        choices=[("farming", "Crop work"), ("husbandry", "Animal care")],
                        max_length=40,
                        verbose_name="duty",
                    ),
                ),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Normal"), (3, "Urgent")], default=2, verbose_name="priority"
                    ),
                ),
                (
                    "requirement_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="requirements as issued",
                    ),
                ),
                (
                    "every_days",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(365),
                        ],
                        verbose_name="repeats every (days)",
                    ),
                ),
                ("next_on", models.DateField(verbose_name="next task on")),
                ("last_on", models.DateField(null=True, verbose_name="repeats until")),
                (
                    "status",
                    models.CharField(
                        choices=[("effective", "In effect"), ("closed", "Ended")],
                        default="effective",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "animal_asset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.animal",
                        verbose_name="animal",
                    ),
                ),
                (
                    "assignee_service",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="assigned to",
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
                    "production_batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
                (
                    "task_type",
                    models.ForeignKey(
                        db_column="task_type",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="type of work",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
            ],
            options={
                "verbose_name": "recurring task",
                "verbose_name_plural": "recurring tasks",
                "db_table": "eb_farm_task_schedule",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "next_on"], name="idx_schedule_due")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Task",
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
                ("title", models.CharField(max_length=100, verbose_name="what to do")),
                (
                    "duty_code",
                    models.CharField(
                        choices=[("farming", "Crop work"), ("husbandry", "Animal care")],
                        max_length=40,
                        verbose_name="duty",
                    ),
                ),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Normal"), (3, "Urgent")], default=2, verbose_name="priority"
                    ),
                ),
                (
                    "requirement_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="requirements as issued",
                    ),
                ),
                (
                    "task_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("TK"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="task no.",
                    ),
                ),
                (
                    "output_batch_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="output batch"),
                ),
                (
                    "fulfillment_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="shipment"),
                ),
                ("plan_start_on", models.DateField(verbose_name="start on")),
                ("due_on", models.DateField(verbose_name="due on")),
                ("due_at", models.DateTimeField(verbose_name="overdue from")),
                ("is_overdue", models.BooleanField(default=False, verbose_name="overdue")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                ("closing_note", models.CharField(blank=True, max_length=500, verbose_name="closing note")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "To do"), ("completed", "Completed"), ("cancelled", "Cancelled")],
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "animal_asset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="adoption.animal",
                        verbose_name="animal",
                    ),
                ),
                (
                    "assignee_service",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="assigned to",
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
                    "production_batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
                (
                    "task_type",
                    models.ForeignKey(
                        db_column="task_type",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="type of work",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.zone",
                        verbose_name="farm zone",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="production.taskschedule",
                        verbose_name="recurring task",
                    ),
                ),
            ],
            options={
                "verbose_name": "field task",
                "verbose_name_plural": "field tasks",
                "db_table": "eb_farm_task",
                "permissions": [
                    ("manage_task", "Issue, assign and cancel field tasks"),
                    ("work_task", "Carry out field tasks"),
                    ("tend_crops", "Work on crops"),
                    ("tend_animals", "Work with animals"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["assignee_service", "status", "due_at", "id"], name="idx_task_assignee"),
                    models.Index(fields=["status", "is_overdue", "due_at"], name="idx_task_overdue"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="TaskAssignment",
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
                    "duty_code",
                    models.CharField(
                        choices=[("farming", "Crop work"), ("husbandry", "Animal care")],
                        max_length=40,
                        verbose_name="duty",
                    ),
                ),
                (
                    "scope_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="their scopes at the time",
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=500, verbose_name="reason")),
                ("started_at", models.DateTimeField(verbose_name="theirs from")),
                ("ended_at", models.DateTimeField(null=True, verbose_name="theirs until")),
                (
                    "assigned_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="assigned by",
                    ),
                ),
                (
                    "from_service",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="taken from",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="production.task",
                        verbose_name="field task",
                    ),
                ),
                (
                    "to_service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="assigned to",
                    ),
                ),
            ],
            options={
                "verbose_name": "task assignment",
                "verbose_name_plural": "task assignments",
                "db_table": "eb_farm_task_assignment",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ProductionEvent",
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
                    "event_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PE"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="field record no.",
                    ),
                ),
                (
                    "review_status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pending_review", "To be reviewed"),
                            ("accepted", "Approved"),
                            ("rejected", "Sent back"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="review status",
                    ),
                ),
                (
                    "publish_status",
                    models.CharField(
                        choices=[("none", "Not published"), ("published", "Published"), ("withdrawn", "Withdrawn")],
                        default="none",
                        editable=False,
                        max_length=32,
                        verbose_name="publication status",
                    ),
                ),
                ("awaits_publication", models.BooleanField(default=False, verbose_name="waits to be published")),
                ("published_at", models.DateTimeField(null=True, verbose_name="published at")),
                (
                    "animal_asset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="adoption.animal",
                        verbose_name="animal",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="written by",
                    ),
                ),
                (
                    "event_type",
                    models.ForeignKey(
                        db_column="event_type",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="type of work",
                    ),
                ),
                (
                    "production_batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="production.task",
                        verbose_name="field task",
                    ),
                ),
            ],
            options={
                "verbose_name": "field record",
                "verbose_name_plural": "field records",
                "db_table": "eb_farm_production_event",
                "permissions": [
                    ("write_productionevent", "Write field records"),
                    ("review_productionevent", "Review field records"),
                    ("publish_productionevent", "Publish and withdraw field records"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["production_batch", "publish_status"], name="idx_event_published"),
                    models.Index(fields=["review_status", "id"], name="idx_event_review"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ProductionEventVersion",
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
                ("version_no", models.PositiveIntegerField(verbose_name="version no.")),
                ("occurred_at", models.DateTimeField(verbose_name="done at")),
                ("operator_name", models.CharField(max_length=150, verbose_name="done by")),
                ("content", models.TextField(max_length=2000, verbose_name="what was done")),
                (
                    "material_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="materials used",
                    ),
                ),
                (
                    "visibility",
                    models.CharField(
                        choices=[("public", "Buyers, once published"), ("internal", "Staff only")],
                        default="public",
                        max_length=16,
                        verbose_name="who may see it",
                    ),
                ),
                ("content_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="content hash")),
                ("submitted_at", models.DateTimeField(null=True, verbose_name="submitted at")),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("is_approved", models.BooleanField(null=True, verbose_name="passed review")),
                ("review_remark", models.CharField(blank=True, max_length=500, verbose_name="reviewer's remark")),
                (
                    "event_type",
                    models.ForeignKey(
                        db_column="event_type",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.term",
                        to_field="code",
                        verbose_name="type of work",
                    ),
                ),
                (
                    "production_event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="production.productionevent",
                        verbose_name="field record",
                    ),
                ),
                (
                    "reviewed_by",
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
            ],
            options={
                "verbose_name": "version of a field record",
                "verbose_name_plural": "versions of field records",
                "db_table": "eb_farm_production_event_version",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("production_event", "version_no"), name="uk_event_version")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.AddField(
            model_name="productionevent",
            name="current_version",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="production.productioneventversion",
                verbose_name="latest version",
            ),
        ),
        migrations.AddField(
            model_name="productionevent",
            name="published_version",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="production.productioneventversion",
                verbose_name="version that buyers see",
            ),
        ),
    ]
