import django.core.serializers.json
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields
import apps.overseas.resources.codes


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Customer",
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
                ("warehouse_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="warehouse")),
                ("code", apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="customer code")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("contact", models.CharField(blank=True, max_length=255, verbose_name="contact")),
                ("is_active", models.BooleanField(default=True, verbose_name="enabled")),
            ],
            options={
                "verbose_name": "warehouse customer",
                "verbose_name_plural": "warehouse customers",
                "db_table": "ll_customer",
                "default_permissions": ("view", "add", "change"),
                "constraints": [models.UniqueConstraint(fields=("warehouse_id", "code"), name="uk_customer_code")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="StockPallet",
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
                ("warehouse_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="warehouse")),
                (
                    "pallet_code",
                    apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="pallet code"),
                ),
                (
                    "warehouse_location_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="slot"),
                ),
                (
                    "warehouse_location_code",
                    apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="slot code"),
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
                ("resource_version", models.PositiveIntegerField(default=0, verbose_name="pallet version")),
                ("in_use", models.BooleanField(default=False, verbose_name="in use")),
                ("relabelling", models.BooleanField(default=False, verbose_name="frozen for relabelling")),
                ("needs_repair", models.BooleanField(default=False, verbose_name="awaits repair")),
                ("checked_at", models.DateTimeField(default=apps.core.clock.now, verbose_name="last reconciled at")),
            ],
            options={
                "verbose_name": "pallet",
                "verbose_name_plural": "pallets",
                "db_table": "ll_inventory_pallet",
                "permissions": [
                    ("move_pallet", "Move pallets from the office"),
                    ("move_by_pda", "Move pallets with the PDA"),
                    ("rebind_overflow", "Move pallets out of A0"),
                    ("override_overflow", "Use A0 while normal slots are free"),
                    ("manage_stock", "Hold, split, merge and count stock"),
                    ("import_stock", "Import opening stock"),
                    ("report_pallet", "Report a misplaced pallet"),
                    ("repair_pallet", "Repair pallets and stuck moves"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["pallet_code"], name="ll_inventor_pallet__192da8_idx"),
                    models.Index(fields=["warehouse_location_id"], name="idx_stock_pallet_slot"),
                    models.Index(fields=["in_use", "checked_at"], name="idx_stock_pallet_check"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("warehouse_id", "pallet_code"), name="uk_stock_pallet_code")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="CustomerSku",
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
                ("code", apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="SKU code")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("is_active", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="skus",
                        to="inventory.customer",
                        verbose_name="customer",
                    ),
                ),
            ],
            options={
                "verbose_name": "customer SKU",
                "verbose_name_plural": "customer SKUs",
                "db_table": "ll_customer_sku",
                "default_permissions": ("view", "add", "change"),
                "constraints": [models.UniqueConstraint(fields=("customer", "code"), name="uk_customer_sku")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="InboundPlan",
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
                    "plan_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("IN"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="plan no.",
                    ),
                ),
                ("warehouse_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="warehouse")),
                (
                    "container_no",
                    apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="container no."),
                ),
                ("expected_on", models.DateField(blank=True, null=True, verbose_name="expected on")),
                ("arrived_at", models.DateTimeField(null=True, verbose_name="container arrived at")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="receiving finished at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PLANNED", "Awaiting the container"),
                            ("RECEIVING", "Being received"),
                            ("INBOUND_COMPLETED", "Stock posted"),
                            ("CANCELLED", "Cancelled"),
                        ],
                        default="PLANNED",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plans",
                        to="inventory.customer",
                        verbose_name="customer",
                    ),
                ),
            ],
            options={
                "verbose_name": "inbound plan",
                "verbose_name_plural": "inbound plans",
                "db_table": "ll_inbound_plan",
                "permissions": [
                    ("plan_inbound", "Create and cancel inbound plans"),
                    ("receive_goods", "Receive containers and post their stock"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["container_no"], name="ll_inbound__contain_bed646_idx")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OutboundOrder",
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
                        default=apps.core.types.fields.NextNumber("OUT"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="outbound no.",
                    ),
                ),
                ("warehouse_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="warehouse")),
                ("reference", models.CharField(blank=True, max_length=64, verbose_name="customer's reference")),
                ("ship_to", models.CharField(max_length=255, verbose_name="ship to")),
                ("vehicle", models.CharField(blank=True, max_length=64, verbose_name="vehicle or trailer")),
                ("dispatched_at", models.DateTimeField(null=True, verbose_name="left at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING", "Awaiting allocation"),
                            ("PICKING", "Being picked"),
                            ("PICKED", "Ready to load"),
                            ("LOADED", "Loaded"),
                            ("DISPATCHED", "Left the warehouse"),
                            ("CANCELLED", "Cancelled"),
                        ],
                        default="PENDING",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="inventory.customer",
                        verbose_name="customer",
                    ),
                ),
            ],
            options={
                "verbose_name": "outbound order",
                "verbose_name_plural": "outbound orders",
                "db_table": "ll_outbound_order",
                "permissions": [
                    ("plan_outbound", "Create and cancel outbound orders"),
                    ("ship_goods", "Allocate, pick, load and dispatch"),
                ],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Reservation",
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
                    "resource_lock_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, unique=True, verbose_name="resource lock"
                    ),
                ),
                ("reservation_key", apps.core.types.fields.KeyField(max_length=100, verbose_name="reservation key")),
                ("released_at", models.DateTimeField(null=True, verbose_name="given up at")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.customer",
                        verbose_name="customer",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reservations",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "pallet reservation",
                "verbose_name_plural": "pallet reservations",
                "db_table": "ll_pallet_reservation",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="RepairCase",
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
                    "case_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="case no.",
                    ),
                ),
                ("finding_codes", models.CharField(max_length=200, verbose_name="findings")),
                ("remark", models.CharField(blank=True, max_length=500, verbose_name="remark")),
                (
                    "status",
                    models.CharField(
                        choices=[("PENDING", "Awaits repair"), ("COMPLETED", "Completed")],
                        default="PENDING",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="repairs",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "pallet repair",
                "verbose_name_plural": "pallet repairs",
                "db_table": "ll_repair_case",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Move",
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
                    "move_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("MV"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="move no.",
                    ),
                ),
                ("open_pallet_id", models.BigIntegerField(null=True, unique=True)),
                (
                    "channel",
                    models.CharField(
                        choices=[("PLATFORM", "Office"), ("PDA", "PDA")], max_length=16, verbose_name="made from"
                    ),
                ),
                (
                    "request_key",
                    apps.core.types.fields.KeyField(max_length=160, unique=True, verbose_name="request key"),
                ),
                ("request_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="request hash")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("overrides_free_slots", models.BooleanField(default=False, verbose_name="uses A0 despite free slots")),
                (
                    "source_location_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="from slot"),
                ),
                (
                    "target_location_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="to slot"),
                ),
                ("source_code", apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="from slot")),
                ("target_code", apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="to slot")),
                (
                    "source_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="source when requested",
                    ),
                ),
                (
                    "target_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="target when requested",
                    ),
                ),
                ("pallet_version", models.PositiveIntegerField(verbose_name="pallet version")),
                ("after_version", models.PositiveIntegerField(null=True, verbose_name="pallet version afterwards")),
                ("block_reason", models.CharField(blank=True, max_length=40, verbose_name="block reason")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                ("failure_count", models.PositiveSmallIntegerField(default=0, verbose_name="failed attempts")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("lease_until", models.DateTimeField(null=True, verbose_name="lease ends at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PREPARED", "Move requested"),
                            ("REMOTE_APPLIED", "Pallet moved, stock to follow"),
                            ("LOCAL_COMMITTED", "Moved"),
                            ("COMPENSATION_REQUIRED", "Stuck: to retry or undo"),
                            ("COMPENSATED", "Move undone"),
                            ("RECONCILIATION_REQUIRED", "Awaits repair"),
                            ("REPAIRED", "Position repaired"),
                            ("REJECTED", "Move refused"),
                            ("NO_OP", "Already there"),
                        ],
                        default="PREPARED",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="operator",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="moves",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "pallet move",
                "verbose_name_plural": "pallet moves",
                "db_table": "ll_pda_inventory_move",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OutboundLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("ordered_qty", apps.core.types.fields.UnitsField(verbose_name="units ordered")),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.customersku",
                        verbose_name="SKU",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="inventory.outboundorder",
                        verbose_name="outbound order",
                    ),
                ),
            ],
            options={
                "verbose_name": "outbound line",
                "verbose_name_plural": "outbound lines",
                "db_table": "ll_outbound_line",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("order", "sku"), name="uk_outbound_sku")],
            },
        ),
        migrations.CreateModel(
            name="Position",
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
                    "warehouse_location_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="slot"),
                ),
                (
                    "warehouse_location_code",
                    apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="slot code"),
                ),
                ("received_at", models.DateTimeField(verbose_name="goods received at")),
                ("receiving_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="being received")),
                ("available_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="free to ship")),
                ("hold_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="on hold")),
                ("allocated_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="to be picked")),
                ("picked_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="picked")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="positions",
                        to="inventory.customer",
                        verbose_name="customer",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.inboundplan",
                        verbose_name="inbound plan",
                    ),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="positions",
                        to="inventory.customersku",
                        verbose_name="SKU",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="positions",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "stock position",
                "verbose_name_plural": "stock positions",
                "db_table": "ll_inventory_position",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["warehouse_location_id"], name="idx_position_slot")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PlanPallet",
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
                    "warehouse_location_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="slot"),
                ),
                ("already_placed", models.BooleanField(default=False, verbose_name="was already placed")),
                (
                    "status",
                    models.CharField(
                        choices=[("RECEIVING", "Being received"), ("POSTED", "Stock posted"), ("CLOSED", "Emptied")],
                        default="RECEIVING",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pallets",
                        to="inventory.inboundplan",
                        verbose_name="inbound plan",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plan_pallets",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "inbound pallet",
                "verbose_name_plural": "inbound pallets",
                "db_table": "ll_inbound_plan_pallet",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("plan", "pallet"), name="uk_plan_pallet")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Carton",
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
                    "carton_code",
                    apps.overseas.resources.codes.LabelCodeField(max_length=40, verbose_name="carton code"),
                ),
                ("expected_qty", apps.core.types.fields.UnitsField(verbose_name="units expected")),
                ("received_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="units received")),
                ("damaged_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="of which damaged")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("EXPECTED", "Not scanned"),
                            ("SCANNED", "Scanned"),
                            ("POSTED", "Stock posted"),
                            ("MISSING", "Did not arrive"),
                        ],
                        default="EXPECTED",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.customersku",
                        verbose_name="SKU",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cartons",
                        to="inventory.inboundplan",
                        verbose_name="inbound plan",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "carton",
                "verbose_name_plural": "cartons",
                "db_table": "ll_inbound_carton",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["carton_code"], name="ll_inbound__carton__013c1b_idx")],
                "constraints": [models.UniqueConstraint(fields=("plan", "carton_code"), name="uk_plan_carton")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="StockReceipt",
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
                    "receipt_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("GR"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="receipt no.",
                    ),
                ),
                (
                    "location_code",
                    apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="slot when posted"),
                ),
                ("carton_count", apps.core.types.fields.UnitsField(verbose_name="cartons")),
                ("received_qty", apps.core.types.fields.UnitsField(verbose_name="units received")),
                ("damaged_qty", apps.core.types.fields.UnitsField(verbose_name="of which damaged")),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="receipts",
                        to="inventory.inboundplan",
                        verbose_name="inbound plan",
                    ),
                ),
            ],
            options={
                "verbose_name": "goods receipt",
                "verbose_name_plural": "goods receipts",
                "db_table": "ll_inbound_stock_receipt",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Flow",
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
                    "flow_type",
                    models.CharField(
                        choices=[
                            ("OPENING", "Opening stock"),
                            ("SCAN", "Carton scanned"),
                            ("UNDO_SCAN", "Scan undone"),
                            ("POST", "Stock posted"),
                            ("MOVE", "Moved"),
                            ("REPAIR", "Position repaired"),
                            ("HOLD", "Put on hold"),
                            ("RELEASE", "Hold lifted"),
                            ("SPLIT", "Pallet split"),
                            ("MERGE", "Pallets merged"),
                            ("COUNT", "Count adjustment"),
                            ("ALLOCATE", "Allocated to an order"),
                            ("CANCEL", "Order cancelled"),
                            ("PICK", "Goods picked"),
                            ("UNDO_PICK", "Pick undone"),
                            ("SHORT_PICK", "Short pick"),
                            ("DISPATCH", "Left the warehouse"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("business_no", models.CharField(blank=True, max_length=40, verbose_name="document no.")),
                (
                    "from_location_code",
                    apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="from slot"),
                ),
                ("location_code", apps.core.types.fields.KeyField(blank=True, max_length=40, verbose_name="slot code")),
                ("receiving_change", models.IntegerField(default=0, verbose_name="being received")),
                ("available_change", models.IntegerField(default=0, verbose_name="free to ship")),
                ("hold_change", models.IntegerField(default=0, verbose_name="on hold")),
                ("allocated_change", models.IntegerField(default=0, verbose_name="to be picked")),
                ("picked_change", models.IntegerField(default=0, verbose_name="picked")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                (
                    "position",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="inventory.position",
                        verbose_name="stock position",
                    ),
                ),
            ],
            options={
                "verbose_name": "stock movement",
                "verbose_name_plural": "stock movements",
                "db_table": "ll_inventory_flow",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["business_no"], name="ll_inventor_busines_664589_idx"),
                    models.Index(fields=["occurred_at"], name="ll_inventor_occurre_ea387c_idx"),
                    models.Index(fields=["flow_type"], name="ll_inventor_flow_ty_a348c0_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Count",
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
                    "count_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("CT"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="count no.",
                    ),
                ),
                ("book_qty", apps.core.types.fields.UnitsField(verbose_name="on the books")),
                ("counted_qty", apps.core.types.fields.UnitsField(verbose_name="counted")),
                ("hold_change", models.IntegerField(default=0, verbose_name="change of units on hold")),
                ("remark", models.CharField(blank=True, max_length=500, verbose_name="remark")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING", "Awaiting approval"),
                            ("COMPLETED", "Completed"),
                            ("REJECTED", "Rejected"),
                        ],
                        default="PENDING",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "counted_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="counted by",
                    ),
                ),
                (
                    "position",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="counts",
                        to="inventory.position",
                        verbose_name="stock position",
                    ),
                ),
            ],
            options={
                "verbose_name": "stock count",
                "verbose_name_plural": "stock counts",
                "db_table": "ll_inventory_count",
                "permissions": [("approve_count", "Approve count adjustments")],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PickTask",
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
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="units to pick")),
                ("picked_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="picked")),
                ("short_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="not found")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING", "To be picked"),
                            ("PICKED", "Goods picked"),
                            ("DISPATCHED", "Left the warehouse"),
                            ("CANCELLED", "Cancelled"),
                        ],
                        default="PENDING",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="inventory.outboundorder",
                        verbose_name="outbound order",
                    ),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.customersku",
                        verbose_name="SKU",
                    ),
                ),
                (
                    "position",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="inventory.position",
                        verbose_name="stock position",
                    ),
                ),
                (
                    "pallet",
                    models.ForeignKey(
                        db_column="warehouse_pallet_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inventory.stockpallet",
                        verbose_name="pallet",
                    ),
                ),
            ],
            options={
                "verbose_name": "pick task",
                "verbose_name_plural": "pick tasks",
                "db_table": "ll_outbound_pick",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
