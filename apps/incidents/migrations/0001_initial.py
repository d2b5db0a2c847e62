from decimal import Decimal

import django.core.serializers.json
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
        ("core", "0001_initial"),
        ("harvest", "0001_initial"),
        ("places", "0001_initial"),
        ("production", "0001_initial"),
        ("supply", "0001_initial"),
        ("trace", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Incident",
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
                ("target_type", models.CharField(max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "event_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("EX"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="incident no.",
                    ),
                ),
                ("target_name", models.CharField(max_length=160, verbose_name="concerns")),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Medium"), (3, "High"), (4, "Critical")],
                        default=2,
                        verbose_name="severity",
                    ),
                ),
                ("sla_due_at", models.DateTimeField(verbose_name="to be resolved by")),
                ("is_urgent", models.BooleanField(default=False, verbose_name="due soon or overdue")),
                ("escalation_level", models.PositiveSmallIntegerField(default=0, verbose_name="times escalated")),
                ("escalate_at", models.DateTimeField(null=True, verbose_name="next escalation at")),
                (
                    "owner_type",
                    models.CharField(
                        choices=[
                            ("operations", "Operations"),
                            ("farm", "Farm"),
                            ("warehouse", "Warehouse"),
                            ("support", "Customer service"),
                            ("finance", "Finance"),
                        ],
                        default="operations",
                        max_length=16,
                        verbose_name="responsible team",
                    ),
                ),
                (
                    "owner_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="person responsible"
                    ),
                ),
                (
                    "reported_by_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="reported by"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="happened at")),
                ("reason", models.CharField(max_length=1000, verbose_name="what happened")),
                (
                    "fact_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="facts",
                    ),
                ),
                (
                    "freeze_flags",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=list,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="what is frozen",
                    ),
                ),
                (
                    "current_plan_version_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="current plan"),
                ),
                (
                    "source_key",
                    apps.core.types.fields.KeyField(max_length=128, null=True, unique=True, verbose_name="unique key"),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("remedied", "Remedied"),
                            ("no_remedy", "No remedy needed"),
                            ("false_alarm", "False alarm"),
                        ],
                        max_length=16,
                        verbose_name="outcome",
                    ),
                ),
                ("closing_remark", models.CharField(blank=True, max_length=500, verbose_name="closing remark")),
                ("resolved_at", models.DateTimeField(null=True, verbose_name="resolved at")),
                ("closed_at", models.DateTimeField(null=True, verbose_name="closed at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("reported", "Reported"),
                            ("pending_confirm", "Facts to confirm"),
                            ("pending_plan", "Needs a plan"),
                            ("pending_audit", "Plan in review"),
                            ("executing", "Being remedied"),
                            ("partial_failed", "Partly failed"),
                            ("resolved", "Resolved"),
                            ("closed", "Closed"),
                        ],
                        default="reported",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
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
                        verbose_name="type of incident",
                    ),
                ),
                (
                    "farm",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.farm",
                        verbose_name="farm",
                    ),
                ),
                (
                    "production_batch",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="incidents",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.warehouse",
                        verbose_name="warehouse",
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
                "verbose_name": "incident",
                "verbose_name_plural": "incidents",
                "db_table": "eb_farm_exception_event",
                "permissions": [
                    ("report_incident", "Can report incidents"),
                    ("handle_incident", "Can handle incidents"),
                    ("close_incident", "Can close incidents"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["status", "sla_due_at", "id"], name="idx_exception_sla"),
                    models.Index(fields=["target_type", "target_id"], name="idx_exception_target"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Impact",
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
                ("target_type", models.CharField(max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "impact_type",
                    models.CharField(
                        choices=[
                            ("resource", "Land, animals and goods"),
                            ("entitlement", "What a buyer is owed"),
                            ("delivery", "Delivery"),
                            ("money", "Money not yet posted"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("target_name", models.CharField(max_length=160, verbose_name="concerns")),
                (
                    "user_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="buyer"),
                ),
                (
                    "quantity",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, null=True, verbose_name="quantity"
                    ),
                ),
                (
                    "unit_code",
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
                        verbose_name="unit",
                    ),
                ),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="amount"
                    ),
                ),
                (
                    "freezable_flags",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=list,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="what may be frozen",
                    ),
                ),
                (
                    "frozen_flags",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=list,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="what is frozen",
                    ),
                ),
                ("released_at", models.DateTimeField(null=True, verbose_name="unfrozen at")),
                (
                    "incident",
                    models.ForeignKey(
                        db_column="exception_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="impacts",
                        to="incidents.incident",
                        verbose_name="incident",
                    ),
                ),
            ],
            options={
                "verbose_name": "impact",
                "verbose_name_plural": "impacts",
                "db_table": "eb_farm_exception_impact",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["target_type", "target_id"], name="idx_impact_target")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("incident", "target_type", "target_id", "impact_type"), name="uk_exception_impact"
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PlanVersion",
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
                ("version_no", models.PositiveIntegerField(verbose_name="plan version")),
                ("explanation", models.CharField(max_length=500, verbose_name="explanation for buyers")),
                (
                    "maker_ids",
                    apps.core.types.fields.SnapshotField(
                        blank=True, default=list, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                ("submitted_at", models.DateTimeField(null=True, verbose_name="submitted at")),
                (
                    "content_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="plan as submitted",
                    ),
                ),
                (
                    "shortage_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="how scarce output was shared",
                    ),
                ),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("review_remark", models.CharField(blank=True, max_length=500, verbose_name="review remark")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pending_review", "Awaiting review"),
                            ("rejected", "Rejected"),
                            ("approved", "Approved"),
                            ("completed", "Finished"),
                            ("void", "Discarded"),
                        ],
                        db_index=True,
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_column="exception_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plans",
                        to="incidents.incident",
                        verbose_name="incident",
                    ),
                ),
                (
                    "prepared_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="plan prepared by",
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
            ],
            options={
                "verbose_name": "incident plan",
                "verbose_name_plural": "incident plans",
                "db_table": "eb_farm_exception_plan_version",
                "permissions": [
                    ("prepare_planversion", "Prepare incident plans and retry their steps"),
                    ("review_planversion", "Review incident plans"),
                ],
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("incident", "version_no"), name="uk_exception_plan")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Recall",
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
                    "recall_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RC"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="recall no.",
                    ),
                ),
                ("withdrawn_units", apps.core.types.fields.UnitsField(default=0, verbose_name="units taken off sale")),
                ("closing_remark", models.CharField(blank=True, max_length=500, verbose_name="closing remark")),
                (
                    "status",
                    models.CharField(
                        choices=[("unresolved", "Under way"), ("completed", "Finished"), ("cancelled", "Called off")],
                        default="unresolved",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "incident",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recall",
                        to="incidents.incident",
                        verbose_name="incident",
                    ),
                ),
                (
                    "output_batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recalls",
                        to="harvest.outputbatch",
                        verbose_name="output batch",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recalls",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
                (
                    "warning",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="trace.publicwarning",
                        verbose_name="public warning",
                    ),
                ),
            ],
            options={
                "verbose_name": "recall",
                "verbose_name_plural": "recalls",
                "db_table": "eb_farm_recall",
                "permissions": [("run_recall", "Start and end recalls, and download their lists")],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("output_batch__isnull", True), ("supply__isnull", False)),
                            models.Q(("output_batch__isnull", False), ("supply__isnull", True)),
                            _connector="OR",
                        ),
                        name="recall_has_one_lot",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Remedy",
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
                    "remedy_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RM"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="remedy no.",
                    ),
                ),
                ("order_id", apps.core.types.fields.RefField(blank=True, db_index=True, verbose_name="order")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("make_up", "Make up"),
                            ("replace", "Replace"),
                            ("delay", "Delay"),
                            ("reship", "Send again"),
                            ("refund", "Refund"),
                            ("extend_pickup", "Extend the pickup"),
                            ("ship_home", "Ship with freight"),
                            ("buy_back", "Buy back"),
                        ],
                        max_length=16,
                        verbose_name="remedy",
                    ),
                ),
                ("goods", models.CharField(max_length=255, verbose_name="what is delivered")),
                (
                    "quantity",
                    apps.core.types.quantities.QuantityField(decimal_places=3, max_digits=14, verbose_name="quantity"),
                ),
                (
                    "rest_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        default=Decimal("0.000"),
                        max_digits=14,
                        verbose_name="not made up, and refunded",
                    ),
                ),
                (
                    "unit_code",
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
                        verbose_name="unit",
                    ),
                ),
                ("asset_type", models.CharField(blank=True, max_length=64)),
                ("asset_id", models.BigIntegerField(null=True)),
                (
                    "equivalence_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="equivalence check",
                    ),
                ),
                ("days", models.PositiveSmallIntegerField(null=True, verbose_name="days more")),
                ("extends_term", models.BooleanField(default=False, verbose_name="extends the term")),
                ("ends_service", models.BooleanField(default=False, verbose_name="a refund ends the service")),
                (
                    "service_refund_base_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="refund base of the service"
                    ),
                ),
                (
                    "delivery_refund_base_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="refund base of the deliveries"
                    ),
                ),
                (
                    "cumulative_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="due with earlier refunds"
                    ),
                ),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="paid if accepted"
                    ),
                ),
                (
                    "refund_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="paid if refunded instead"
                    ),
                ),
                ("may_insist", models.BooleanField(default=False, verbose_name="may insist on a refund")),
                (
                    "answer_days",
                    models.PositiveSmallIntegerField(verbose_name="time to answer an incident plan (days)"),
                ),
                (
                    "timeout_strategy",
                    models.CharField(
                        choices=[("refund", "Refund the buyer"), ("accept", "Carry out the offer")],
                        default="refund",
                        max_length=8,
                        verbose_name="without an answer",
                    ),
                ),
                ("answer_due_at", models.DateTimeField(null=True, verbose_name="answer before")),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("accepted", "Accepted"),
                            ("declined", "Declined"),
                            ("refund", "Insisted on a refund"),
                            ("timed_out", "No answer in time"),
                        ],
                        max_length=16,
                        verbose_name="buyer's answer",
                    ),
                ),
                ("answered_at", models.DateTimeField(null=True, verbose_name="answered at")),
                ("buyer_remark", models.CharField(blank=True, max_length=500, verbose_name="buyer's remark")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Not offered"),
                            ("awaiting_answer", "Awaiting the buyer's answer"),
                            ("declined", "Declined"),
                            ("executing", "Executing"),
                            ("completed", "Completed"),
                            ("pending_replan", "Being planned anew"),
                            ("void", "Withdrawn"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "impact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.impact",
                        verbose_name="concerns",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_column="exception_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.incident",
                        verbose_name="incident",
                    ),
                ),
                (
                    "output_batch",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="harvest.outputbatch",
                        verbose_name="output batch",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="remedies",
                        to="incidents.planversion",
                        verbose_name="incident plan",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.planversion",
                        verbose_name="gives way to",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "remedy",
                "verbose_name_plural": "remedies",
                "db_table": "eb_farm_exception_plan_remedy",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "answer_due_at", "id"], name="idx_remedy_due")],
                "constraints": [models.UniqueConstraint(fields=("plan", "impact"), name="uk_exception_remedy")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ExecutionStep",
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
                ("step_code", apps.core.types.fields.KeyField(max_length=64, verbose_name="step code")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("take_back", "Write off the affected goods"),
                            ("make_up", "Make up"),
                            ("replace", "Replace"),
                            ("delay", "Delay"),
                            ("reship", "Send again"),
                            ("refund", "Refund"),
                            ("extend_pickup", "Extend the pickup"),
                            ("ship_home", "Wait for the freight to be paid"),
                            ("buy_back", "Buy back"),
                        ],
                        max_length=16,
                        verbose_name="what the step does",
                    ),
                ),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("attempt_count", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("next_attempt_at", models.DateTimeField(db_index=True, null=True, verbose_name="next attempt at")),
                ("error_code", models.CharField(blank=True, max_length=64, verbose_name="error code")),
                ("error_message", models.CharField(blank=True, max_length=500, verbose_name="last error")),
                (
                    "before_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="before the step",
                    ),
                ),
                (
                    "after_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="after the step",
                    ),
                ),
                (
                    "compensation",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("rolled_back", "The attempt was undone in full. Earlier steps stand."),
                            ("new_version", "A new plan version takes over what it left undone."),
                        ],
                        max_length=16,
                        verbose_name="compensation",
                    ),
                ),
                ("result_type", models.CharField(blank=True, max_length=64)),
                ("result_id", models.BigIntegerField(null=True)),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="paid to the buyer"
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("failed", "Failed"),
                            ("succeeded", "Succeeded"),
                            ("void", "Withdrawn"),
                        ],
                        db_index=True,
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_column="exception_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.incident",
                        verbose_name="incident",
                    ),
                ),
                (
                    "plan_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.planversion",
                        verbose_name="incident plan",
                    ),
                ),
                (
                    "remedy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="steps",
                        to="incidents.remedy",
                        verbose_name="remedy",
                    ),
                ),
            ],
            options={
                "verbose_name": "execution step",
                "verbose_name_plural": "execution steps",
                "db_table": "eb_farm_exception_execution_step",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("incident", "plan_version", "step_code"), name="uk_exception_step")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AssetReplacement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("asset_type", models.CharField(max_length=64)),
                ("original_asset_id", models.BigIntegerField()),
                ("replacement_asset_id", models.BigIntegerField()),
                ("original_name", models.CharField(max_length=160, verbose_name="original asset")),
                ("replacement_name", models.CharField(max_length=160, verbose_name="replacement asset")),
                ("allocation_type", models.CharField(max_length=64)),
                ("original_allocation_id", models.BigIntegerField()),
                ("allocation_id", models.BigIntegerField()),
                ("reason", models.CharField(max_length=500, verbose_name="why it was replaced")),
                ("effective_at", models.DateTimeField(verbose_name="in effect from")),
                (
                    "incident",
                    models.ForeignKey(
                        db_column="exception_id",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replacements",
                        to="incidents.incident",
                        verbose_name="incident",
                    ),
                ),
                (
                    "remedy",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replacement",
                        to="incidents.remedy",
                        verbose_name="remedy",
                    ),
                ),
            ],
            options={
                "verbose_name": "asset replacement",
                "verbose_name_plural": "asset replacements",
                "db_table": "eb_farm_asset_replacement",
                "default_permissions": ("view",),
            },
        ),
    ]
