import django.core.serializers.json
import django.db.models.deletion
import django_fsm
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
                ("escalate_at", models.DateTimeField(db_index=True, null=True, verbose_name="next escalation at")),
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
                    apps.core.types.fields.StatusField(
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
                        protected=True,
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
                "default_permissions": (),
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
                    apps.core.types.fields.StatusField(
                        choices=[("unresolved", "Under way"), ("completed", "Finished"), ("cancelled", "Called off")],
                        default="unresolved",
                        editable=False,
                        max_length=32,
                        protected=True,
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
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["status", "sla_due_at", "id"], name="idx_exception_sla"),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["target_type", "target_id"], name="idx_exception_target"),
        ),
        migrations.AddIndex(
            model_name="impact",
            index=models.Index(fields=["target_type", "target_id"], name="idx_impact_target"),
        ),
        migrations.AddConstraint(
            model_name="impact",
            constraint=models.UniqueConstraint(
                fields=("incident", "target_type", "target_id", "impact_type"), name="uk_exception_impact"
            ),
        ),
        migrations.AddConstraint(
            model_name="recall",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("output_batch__isnull", True), ("supply__isnull", False)),
                    models.Q(("output_batch__isnull", False), ("supply__isnull", True)),
                    _connector="OR",
                ),
                name="recall_has_one_lot",
            ),
        ),
    ]
