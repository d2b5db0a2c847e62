from decimal import Decimal

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django_fsm
from django.db import migrations, models

import apps.attachments.addresses
import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("catalog", "0001_initial"),
        ("places", "0001_initial"),
        ("supply", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Activity",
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
                    "activity_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("AC"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="activity no.",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("preview_at", models.DateTimeField(blank=True, null=True, verbose_name="shown to buyers from")),
                ("start_at", models.DateTimeField(verbose_name="starts at")),
                ("end_at", models.DateTimeField(verbose_name="ends at")),
                (
                    "payment_timeout_minutes",
                    models.PositiveSmallIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="time to pay (minutes)",
                    ),
                ),
                (
                    "choice_days_default",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                        verbose_name="days to choose after the end",
                    ),
                ),
                (
                    "requires_verified_phone",
                    models.BooleanField(default=False, verbose_name="buyers need a verified phone"),
                ),
                ("publish_at", models.DateTimeField(null=True, verbose_name="published at")),
                ("closed_at", models.DateTimeField(null=True, verbose_name="closed at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pending_publish", "Ready to publish"),
                            ("scheduled", "Not started"),
                            ("running", "In progress"),
                            ("ended", "Ended"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
            ],
            options={
                "verbose_name": "activity",
                "verbose_name_plural": "activities",
                "db_table": "eb_farm_cloud_activity",
                "permissions": [
                    ("edit_activity", "Prepare activities"),
                    ("publish_activity", "Publish, start and end activities"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "start_at", "end_at"], name="idx_activity_window")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("end_at__gte", models.F("start_at"))), name="activity_window"
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ActivityProduct",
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
                ("display_title", models.CharField(max_length=120, verbose_name="title shown")),
                (
                    "cover_image",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[apps.attachments.addresses.validate_image_address],
                        verbose_name="cover image",
                    ),
                ),
                ("supports_shipping", models.BooleanField(default=False, verbose_name="can be shipped home")),
                ("supports_pickup", models.BooleanField(default=False, verbose_name="can be picked up")),
                ("supports_consign", models.BooleanField(default=True, verbose_name="can be consigned")),
                (
                    "choice_days",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                        verbose_name="days to choose after the end",
                    ),
                ),
                (
                    "pickup_days",
                    models.PositiveSmallIntegerField(
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                        verbose_name="days to pick up",
                    ),
                ),
                ("rule_version", models.PositiveIntegerField(default=1, verbose_name="rule version")),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("published", "Published"), ("closed", "Off sale")],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "activity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="products",
                        to="activities.activity",
                        verbose_name="activity",
                    ),
                ),
                (
                    "pickup_points",
                    models.ManyToManyField(related_name="+", to="places.pickuppoint", verbose_name="pickup points"),
                ),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
            ],
            options={
                "verbose_name": "activity product",
                "verbose_name_plural": "activity products",
                "db_table": "eb_farm_cloud_activity_product",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("activity", "product"), name="uk_activity_product"),
                    models.CheckConstraint(
                        condition=models.Q(("supports_consign", True)), name="activity_product_consignable"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("supports_pickup", False),
                            models.Q(("pickup_days__isnull", False), ("pickup_days__range", (1, 30))),
                            _connector="OR",
                        ),
                        name="activity_product_pickup_days",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ActivitySku",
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
                ("source_unique", models.CharField(max_length=32, verbose_name="source SKU no.")),
                ("source_sku_text", models.CharField(max_length=255, verbose_name="source variant")),
                (
                    "source_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="SKU snapshot",
                    ),
                ),
                ("source_snapshot_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="snapshot hash")),
                (
                    "source_sync_status",
                    models.CharField(
                        choices=[
                            ("matched", "Source unchanged"),
                            ("changed", "Source changed"),
                            ("missing", "Source missing"),
                            ("ambiguous", "Several possible sources"),
                            ("unresolved", "Source unusable"),
                        ],
                        max_length=16,
                        verbose_name="source check",
                    ),
                ),
                ("source_checked_at", models.DateTimeField(verbose_name="source checked at")),
                (
                    "activity_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="flash price"),
                ),
                (
                    "supply_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="supply price"),
                ),
                ("activity_qty", apps.core.types.fields.UnitsField(verbose_name="quantity on offer")),
                ("per_user_limit", apps.core.types.fields.UnitsField(verbose_name="limit per buyer")),
                (
                    "expected_sale_days",
                    models.PositiveSmallIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(730),
                        ],
                        verbose_name="consignment period (days)",
                    ),
                ),
                (
                    "maturity_resolution_days",
                    models.PositiveSmallIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(7),
                            django.core.validators.MaxValueValidator(60),
                        ],
                        verbose_name="grace after maturity (days)",
                    ),
                ),
                (
                    "settlement_mode",
                    models.CharField(
                        choices=[
                            ("final_all", "Everything at the end"),
                            ("profit_periodic_principal_final", "Profit at milestones, principal at the end"),
                            ("principal_profit_periodic", "Principal and profit at milestones"),
                        ],
                        max_length=32,
                        verbose_name="settlement mode",
                    ),
                ),
                ("user_profit_rate", apps.core.types.fields.RateField(verbose_name="holders' share of profit")),
                ("platform_profit_rate", apps.core.types.fields.RateField(verbose_name="platform's share of profit")),
                (
                    "platform_cost_policy_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="who bears operating costs",
                    ),
                ),
                ("buyback_rate", apps.core.types.fields.RateField(verbose_name="buyback rate")),
                (
                    "primary_after_sale_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="first-sale observation (days)",
                    ),
                ),
                (
                    "secondary_after_sale_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="resale observation (days)",
                    ),
                ),
                (
                    "freight_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="freight rules",
                    ),
                ),
                ("rule_version", models.PositiveIntegerField(default=1, verbose_name="rule version")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("publishable", "Ready to publish"),
                            ("published", "Published"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "activity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="skus",
                        to="activities.activity",
                        verbose_name="activity",
                    ),
                ),
                (
                    "activity_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="skus",
                        to="activities.activityproduct",
                        verbose_name="activity product",
                    ),
                ),
                (
                    "buyback_sku",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="buyback SKU",
                    ),
                ),
                (
                    "resale_product",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="resale product",
                    ),
                ),
                (
                    "resale_sku_value",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="resale SKU",
                    ),
                ),
                (
                    "source_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
                (
                    "source_value",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="source SKU",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="activity_skus",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "activity SKU",
                "verbose_name_plural": "activity SKUs",
                "db_table": "eb_farm_cloud_activity_sku",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("activity_product", "source_snapshot_hash"), name="uk_activity_sku_source"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("buyback_rate__range", (1, 10000)),
                            (
                                "user_profit_rate",
                                django.db.models.expressions.CombinedExpression(
                                    models.Value(10000), "-", models.F("platform_profit_rate")
                                ),
                            ),
                        ),
                        name="activity_sku_rates",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("maturity_resolution_days__range", (7, 60))), name="activity_sku_grace"
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Batch",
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
                        default=apps.core.types.fields.NextNumber("CB"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="batch no.",
                    ),
                ),
                ("source_unique", models.CharField(max_length=32, verbose_name="source SKU no.")),
                (
                    "source_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="SKU snapshot",
                    ),
                ),
                (
                    "resale_stock_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="resale stock"),
                ),
                (
                    "purchase_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="flash price"),
                ),
                (
                    "supply_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="supply price"),
                ),
                (
                    "settlement_mode",
                    models.CharField(
                        choices=[
                            ("final_all", "Everything at the end"),
                            ("profit_periodic_principal_final", "Profit at milestones, principal at the end"),
                            ("principal_profit_periodic", "Principal and profit at milestones"),
                        ],
                        max_length=32,
                        verbose_name="settlement mode",
                    ),
                ),
                ("user_profit_rate", apps.core.types.fields.RateField(verbose_name="holders' share of profit")),
                ("buyback_rate", apps.core.types.fields.RateField(verbose_name="buyback rate")),
                (
                    "auto_posting_limit",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="ledger rows post without review up to"
                    ),
                ),
                (
                    "rule_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="rules as published",
                    ),
                ),
                ("activity_qty", apps.core.types.fields.UnitsField(verbose_name="quantity on offer")),
                (
                    "activity_available_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="still on flash sale"),
                ),
                ("locked_unpaid_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="ordered, unpaid")),
                ("gross_paid_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="paid for")),
                (
                    "primary_refunded_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="refunded to first buyers"),
                ),
                ("net_paid_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="paid for, net")),
                ("shipping_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="shipped home")),
                ("pickup_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="for pickup")),
                ("consign_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="consigned")),
                ("secondary_locked_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="in resale orders")),
                (
                    "gross_effective_sold_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="resold, gross"),
                ),
                (
                    "secondary_reversed_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="resales reversed"),
                ),
                ("net_effective_sold_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="resold")),
                ("buyback_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="bought back")),
                ("remaining_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="consigned, unsold")),
                (
                    "platform_assumed_inflight_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="in orders taken over by the platform"),
                ),
                (
                    "confirmed_sales_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="confirmed sales"
                    ),
                ),
                (
                    "distributable_profit",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="distributable profit"
                    ),
                ),
                (
                    "platform_operating_cost_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="platform's operating costs",
                    ),
                ),
                (
                    "platform_cost_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="operating cost details",
                    ),
                ),
                ("current_milestone", models.PositiveSmallIntegerField(default=0, verbose_name="milestone reached")),
                ("settled_milestone", models.PositiveSmallIntegerField(default=0, verbose_name="milestone settled")),
                ("sale_start_at", models.DateTimeField(verbose_name="starts at")),
                ("sale_end_at", models.DateTimeField(verbose_name="ends at")),
                ("choice_deadline_at", models.DateTimeField(verbose_name="choice deadline")),
                ("consign_start_at", models.DateTimeField(null=True, verbose_name="consignment started at")),
                ("maturity_at", models.DateTimeField(null=True, verbose_name="matures at")),
                ("maturity_grace_deadline_at", models.DateTimeField(null=True, verbose_name="grace ends at")),
                ("ownership_cutover_at", models.DateTimeField(null=True, verbose_name="final settlement at")),
                ("closed_at", models.DateTimeField(null=True, verbose_name="closed at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("on_sale", "Flash sale stage"),
                            ("sale_ended", "Sale ended"),
                            ("awaiting_choice", "Awaiting a choice"),
                            ("consigning", "On consignment"),
                            ("matured", "Matured, in grace"),
                            ("buying_back", "Being bought back"),
                            ("closed", "Closed"),
                        ],
                        default="on_sale",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "activity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="activities.activity",
                        verbose_name="activity",
                    ),
                ),
                (
                    "activity_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.activityproduct",
                        verbose_name="activity product",
                    ),
                ),
                (
                    "activity_sku",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batch",
                        to="activities.activitysku",
                        verbose_name="activity SKU",
                    ),
                ),
                (
                    "buyback_sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="buyback_batches",
                        to="catalog.sku",
                        verbose_name="buyback SKU",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "resale_sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="resale_batches",
                        to="catalog.sku",
                        verbose_name="resale SKU",
                    ),
                ),
                (
                    "source_product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
                (
                    "source_value",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="source SKU",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "batch",
                "verbose_name_plural": "batches",
                "db_table": "eb_farm_cloud_batch",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["resale_stock_id", "status", "maturity_at"], name="idx_batch_fefo"),
                    models.Index(fields=["activity", "activity_product"], name="idx_batch_activity"),
                    models.Index(fields=["status", "maturity_at", "id"], name="idx_batch_maturity"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("net_effective_sold_qty__lte", models.F("consign_qty"))),
                        name="batch_sold_within_consigned",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("current_milestone__in", [0, 25, 50, 75, 100])), name="batch_milestone"
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PoolBalance",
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
                    "pool_code",
                    models.CharField(
                        choices=[
                            ("activity_available", "On flash sale"),
                            ("primary_unpaid_locked", "Ordered, unpaid"),
                            ("paid_waiting_choice", "Paid, awaiting a choice"),
                            ("shipping_fulfillment", "Being shipped"),
                            ("pickup_fulfillment", "Awaiting pickup"),
                            ("delivered", "With the buyer"),
                            ("consign_frozen", "Consigned, not yet on sale"),
                            ("resale_available", "Consigned, unsold"),
                            ("resale_locked", "In resale orders"),
                            ("resale_observing", "In the after-sale period"),
                            ("resale_sold", "Resold"),
                            ("after_sale_frozen", "Frozen by a refund"),
                            ("platform_assumed", "In orders taken over by the platform"),
                            ("buyback_pending", "Awaiting buyback"),
                            ("platform_buyback_stock", "Bought back"),
                            ("released_to_source", "Released to the supply"),
                            ("written_off", "Written off"),
                        ],
                        max_length=32,
                        verbose_name="pool",
                    ),
                ),
                ("qty", apps.core.types.fields.UnitsField(default=0, verbose_name="quantity")),
                (
                    "last_flow_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="last flow"),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "pool balance",
                "verbose_name_plural": "pool balances",
                "db_table": "eb_farm_cloud_batch_pool_balance",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("batch", "pool_code"), name="uk_batch_pool")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
