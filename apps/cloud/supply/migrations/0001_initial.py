from decimal import Decimal

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("attachments", "0001_initial"),
        ("catalog", "0001_initial"),
        ("places", "0001_initial"),
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Supply",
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
                    "supply_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("SU"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="supply no.",
                    ),
                ),
                (
                    "source_type",
                    models.CharField(
                        choices=[("platform", "Platform's own"), ("merchant", "Merchant supply")],
                        max_length=16,
                        verbose_name="source",
                    ),
                ),
                ("source_sku_unique_snapshot", models.CharField(max_length=32, verbose_name="source SKU no.")),
                (
                    "source_sku_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="SKU snapshot",
                    ),
                ),
                (
                    "supply_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="supply price"),
                ),
                ("proposed_qty", apps.core.types.fields.UnitsField(verbose_name="proposed quantity")),
                ("approved_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="approved quantity")),
                (
                    "source_reserved_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="reserved, not yet received"),
                ),
                ("in_transit_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="of which in transit")),
                ("delivered_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="received")),
                ("accepted_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="accepted")),
                (
                    "pending_inspection_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="awaiting inspection"),
                ),
                ("rejected_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refused")),
                (
                    "rejected_held_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="refused, in the warehouse"),
                ),
                (
                    "rejected_returning_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="refused, being returned"),
                ),
                (
                    "rejected_returned_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="refused, returned"),
                ),
                (
                    "rejected_discarded_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="refused, given up"),
                ),
                ("shortage_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="short")),
                (
                    "allocated_activity_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="allocated to activities"),
                ),
                (
                    "cloud_available_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="available for activities"),
                ),
                ("cancelled_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="cancelled")),
                ("return_pending_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="being returned")),
                ("returned_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="returned")),
                (
                    "platform_acquired_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="acquired by the platform"),
                ),
                (
                    "fulfillment_type",
                    models.CharField(
                        choices=[
                            ("cloud_warehouse", "Delivered to the cloud warehouse first"),
                            ("platform_warehouse", "Already in a platform warehouse"),
                            ("other", "Another agreed way"),
                        ],
                        default="cloud_warehouse",
                        max_length=32,
                        verbose_name="how goods arrive",
                    ),
                ),
                (
                    "shipping_responsible_party",
                    models.CharField(
                        choices=[("platform", "Platform"), ("merchant", "Merchant")],
                        default="platform",
                        max_length=16,
                        verbose_name="responsible for shipping",
                    ),
                ),
                (
                    "quality_responsible_party",
                    models.CharField(
                        choices=[("platform", "Platform"), ("merchant", "Merchant")],
                        default="merchant",
                        max_length=16,
                        verbose_name="responsible for quality",
                    ),
                ),
                (
                    "after_sale_responsible_party",
                    models.CharField(
                        choices=[("platform", "Platform"), ("merchant", "Merchant")],
                        default="merchant",
                        max_length=16,
                        verbose_name="responsible for after-sales",
                    ),
                ),
                (
                    "unit_charge",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="agreed charge per unit sold",
                    ),
                ),
                ("delivery_due_at", models.DateTimeField(null=True, verbose_name="deliver before")),
                ("overdue_since", models.DateTimeField(null=True, verbose_name="delivery overdue since")),
                (
                    "responsibility_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="agreed responsibilities",
                    ),
                ),
                (
                    "after_sale_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[django.core.validators.MaxValueValidator(90)],
                        verbose_name="first-sale observation (days)",
                    ),
                ),
                ("remark", models.TextField(blank=True, verbose_name="remark")),
                ("audit_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("audit_remark", models.TextField(blank=True, verbose_name="review remark")),
                ("accepted_at", models.DateTimeField(null=True, verbose_name="accepted at")),
                ("leftover_since", models.DateTimeField(null=True, verbose_name="unsold units left since")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pending_audit", "Awaiting audit"),
                            ("rejected", "Rejected"),
                            ("pending_reserve", "To be reserved"),
                            ("pending_delivery", "To be delivered"),
                            ("inspecting", "Being inspected"),
                            ("partially_accepted", "Partly accepted"),
                            ("accepted", "Accepted"),
                            ("returning", "Being returned"),
                            ("closed", "Closed"),
                            ("exception", "Needs attention"),
                        ],
                        db_index=True,
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "audit_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewed by",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="created by",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="supplies",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="supplies",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
                (
                    "source_sku_value",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="supplies",
                        to="catalog.sku",
                        verbose_name="source SKU",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="supplies",
                        to="places.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
            ],
            options={
                "verbose_name": "supply",
                "verbose_name_plural": "supplies",
                "db_table": "eb_farm_cloud_supply",
                "permissions": [
                    ("apply_supply", "Apply to supply goods"),
                    ("audit_supply", "Audit supplies"),
                    ("deliver_supply", "Reserve and deliver supplies"),
                    ("inspect_supply", "Inspect deliveries"),
                ],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status", "pending_reserve"),
                            (
                                "approved_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        django.db.models.expressions.CombinedExpression(
                                            models.F("source_reserved_qty"), "+", models.F("delivered_qty")
                                        ),
                                        "+",
                                        models.F("shortage_qty"),
                                    ),
                                    "+",
                                    models.F("cancelled_qty"),
                                ),
                            ),
                            _connector="OR",
                        ),
                        name="supply_approved_adds_up",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "delivered_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("accepted_qty"), "+", models.F("rejected_qty")
                                    ),
                                    "+",
                                    models.F("pending_inspection_qty"),
                                ),
                            )
                        ),
                        name="supply_delivered_adds_up",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "rejected_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        django.db.models.expressions.CombinedExpression(
                                            models.F("rejected_held_qty"), "+", models.F("rejected_returning_qty")
                                        ),
                                        "+",
                                        models.F("rejected_returned_qty"),
                                    ),
                                    "+",
                                    models.F("rejected_discarded_qty"),
                                ),
                            )
                        ),
                        name="supply_rejected_adds_up",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "accepted_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                models.F("allocated_activity_qty"), "+", models.F("cloud_available_qty")
                                            ),
                                            "+",
                                            models.F("return_pending_qty"),
                                        ),
                                        "+",
                                        models.F("returned_qty"),
                                    ),
                                    "+",
                                    models.F("platform_acquired_qty"),
                                ),
                            )
                        ),
                        name="supply_accepted_adds_up",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Delivery",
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
                    "delivery_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("DL"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="delivery no.",
                    ),
                ),
                ("dispatched_qty", apps.core.types.fields.UnitsField(verbose_name="quantity sent")),
                ("arrived_qty", apps.core.types.fields.UnitsField(null=True, verbose_name="quantity received")),
                ("carrier", models.CharField(blank=True, max_length=50, verbose_name="carrier")),
                ("tracking_no", models.CharField(blank=True, max_length=64, verbose_name="tracking no.")),
                ("evidence", models.TextField(blank=True, max_length=500, verbose_name="evidence")),
                ("dispatched_at", models.DateTimeField(verbose_name="sent at")),
                ("arrived_at", models.DateTimeField(null=True, verbose_name="received at")),
                (
                    "status",
                    models.CharField(
                        choices=[("in_transit", "In transit"), ("delivered", "Received")],
                        default="in_transit",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "supply delivery",
                "verbose_name_plural": "supply deliveries",
                "db_table": "eb_farm_cloud_supply_delivery",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["tracking_no"], name="eb_farm_clo_trackin_6d2e76_idx")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="InventoryFlow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "flow_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("IF"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="flow no.",
                    ),
                ),
                (
                    "activity_sku_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="activity SKU"),
                ),
                (
                    "batch_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="batch"),
                ),
                (
                    "pool_from",
                    models.CharField(
                        choices=[
                            ("source_sku", "Source SKU"),
                            ("source_reserved", "Reserved"),
                            ("in_transit", "In transit"),
                            ("pending_inspection", "Awaiting inspection"),
                            ("rejected", "Refused at inspection"),
                            ("shortage", "Short"),
                            ("cancelled", "Cancelled"),
                            ("cloud_available", "Available for activities"),
                            ("allocated_activity", "Allocated to activities"),
                            ("return_pending", "Being returned"),
                            ("returned", "Returned to the supplier"),
                            ("platform_acquired", "Acquired by the platform"),
                            ("rejected_returning", "Refused, being returned"),
                            ("rejected_returned", "Refused, returned"),
                            ("rejected_discarded", "Refused, given up"),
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
                        verbose_name="from pool",
                    ),
                ),
                (
                    "pool_to",
                    models.CharField(
                        choices=[
                            ("source_sku", "Source SKU"),
                            ("source_reserved", "Reserved"),
                            ("in_transit", "In transit"),
                            ("pending_inspection", "Awaiting inspection"),
                            ("rejected", "Refused at inspection"),
                            ("shortage", "Short"),
                            ("cancelled", "Cancelled"),
                            ("cloud_available", "Available for activities"),
                            ("allocated_activity", "Allocated to activities"),
                            ("return_pending", "Being returned"),
                            ("returned", "Returned to the supplier"),
                            ("platform_acquired", "Acquired by the platform"),
                            ("rejected_returning", "Refused, being returned"),
                            ("rejected_returned", "Refused, returned"),
                            ("rejected_discarded", "Refused, given up"),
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
                        verbose_name="to pool",
                    ),
                ),
                ("unit_code", models.CharField(max_length=16, verbose_name="unit")),
                ("change_qty", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                ("before_qty", apps.core.types.fields.UnitsField(verbose_name="target pool before")),
                ("after_qty", apps.core.types.fields.UnitsField(verbose_name="target pool after")),
                (
                    "business_type",
                    models.CharField(
                        choices=[
                            ("supply_reserve", "Supply reserved"),
                            ("supply_dispatch", "Supply sent"),
                            ("supply_receive", "Supply received"),
                            ("supply_inspect", "Supply inspected"),
                            ("supply_cancel", "Supply cancelled"),
                            ("return_request", "Return requested"),
                            ("return_undo", "Kept in the warehouse after all"),
                            ("return_complete", "Return signed for"),
                            ("return_write_off", "Lost in a return"),
                            ("supply_discard", "Refused units given up"),
                            ("acquisition", "Acquired by the platform"),
                            ("activity_allocate", "Activity published"),
                            ("activity_release", "Unsold units released"),
                            ("order_lock", "Order placed"),
                            ("order_paid", "Order paid"),
                            ("order_release", "Order cancelled"),
                            ("choice", "Disposition chosen"),
                            ("shipping_receive", "Parcel signed for"),
                            ("pickup_verify", "Picked up"),
                            ("pickup_reverse", "Handover reversed"),
                            ("pickup_convert", "Pickup changed to shipping"),
                            ("pickup_buyback", "Overdue pickup bought back"),
                            ("primary_refund", "Flash purchase refunded"),
                            ("primary_write_off", "Flash purchase refunded, goods written off"),
                            ("resale_publish", "Consigned goods put on sale"),
                            ("resale_lock", "Resale order placed"),
                            ("resale_release", "Resale order cancelled"),
                            ("resale_receive", "Resale order received"),
                            ("resale_effective", "Resale took effect"),
                            ("refund_freeze", "Refund requested"),
                            ("refund_void", "Refund rejected or withdrawn"),
                            ("refund_restock", "Refunded, fit for sale"),
                            ("refund_write_off", "Refunded, written off"),
                            ("cutover", "Ownership cutover"),
                            ("buyback", "Bought back"),
                        ],
                        max_length=32,
                        verbose_name="cause",
                    ),
                ),
                ("business_id", models.BigIntegerField(verbose_name="source id")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                (
                    "location",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.warehouselocation",
                        verbose_name="warehouse location",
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
                    "supply",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "cloud inventory flow",
                "verbose_name_plural": "cloud inventory flows",
                "db_table": "eb_farm_cloud_inventory_flow",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["occurred_at"], name="eb_farm_clo_occurre_5d8ebb_idx"),
                    models.Index(fields=["business_type"], name="eb_farm_clo_busines_974cdb_idx"),
                ],
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("change_qty__gt", 0)), name="flow_positive")
                ],
            },
        ),
        migrations.CreateModel(
            name="SupplyMaterial",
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
                    "material_type",
                    models.CharField(
                        choices=[
                            ("agreement", "Supply or responsibility agreement"),
                            ("licence", "Production or trading licence"),
                            ("test_report", "Test report"),
                            ("conformity", "Certificate of conformity"),
                            ("organic", "Organic certificate"),
                            ("green_food", "Green food certificate"),
                            ("geographical_indication", "Geographical indication"),
                            ("other", "Other material"),
                        ],
                        max_length=32,
                        verbose_name="type",
                    ),
                ),
                ("material_no", models.CharField(max_length=64, verbose_name="document no.")),
                ("issuer", models.CharField(max_length=100, verbose_name="issued by")),
                ("effective_at", models.DateTimeField(verbose_name="valid from")),
                ("expire_at", models.DateTimeField(null=True, verbose_name="no longer valid from")),
                ("snapshot_version", models.PositiveIntegerField(verbose_name="version of the application")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending_review", "Awaiting review"), ("approved", "Approved"), ("void", "Void")],
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "attachment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="file",
                    ),
                ),
                (
                    "source_material",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.material",
                        verbose_name="product material",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="materials",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "supply material",
                "verbose_name_plural": "supply materials",
                "db_table": "eb_farm_cloud_supply_material",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="SupplyReturn",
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
                    "return_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("RT"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="return no.",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("accepted", "Accepted, unsold units"), ("refused", "Units refused at inspection")],
                        max_length=16,
                        verbose_name="what goes back",
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
                ("return_qty", apps.core.types.fields.UnitsField(verbose_name="quantity to return")),
                ("dispatched_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="quantity sent")),
                ("received_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="signed for in good order")),
                ("difference_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="missing or damaged")),
                (
                    "restored_source_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="restored to the source SKU"),
                ),
                (
                    "handover_method",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("carrier", "By a carrier"),
                            ("collected", "Collected by the supplier"),
                            ("in_place", "Handed over where they lie"),
                        ],
                        max_length=16,
                        verbose_name="handover method",
                    ),
                ),
                ("carrier", models.CharField(blank=True, max_length=50, verbose_name="carrier")),
                ("tracking_no", models.CharField(blank=True, max_length=64, verbose_name="tracking no.")),
                ("dispatched_at", models.DateTimeField(null=True, verbose_name="sent at")),
                ("confirmed_at", models.DateTimeField(null=True, verbose_name="signed or disputed at")),
                ("dispute_reason", models.TextField(blank=True, verbose_name="what is disputed")),
                ("resolution", models.TextField(blank=True, verbose_name="how the dispute was settled")),
                (
                    "evidence_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="every statement made",
                    ),
                ),
                (
                    "result_key",
                    apps.core.types.fields.KeyField(max_length=128, null=True, unique=True, verbose_name="result key"),
                ),
                ("completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_dispatch", "To be sent to the supplier"),
                            ("in_transit", "Awaiting the supplier's receipt"),
                            ("disputed", "Receipt disputed"),
                            ("received", "Signed for, loss being settled"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="pending_dispatch",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "confirmed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="signed or disputed by",
                    ),
                ),
                (
                    "dispatch_file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="proof of dispatch",
                    ),
                ),
                (
                    "dispatched_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="sent by",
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
                    "receipt_file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="proof of receipt",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="requested by",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="returns",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "supply return",
                "verbose_name_plural": "supply returns",
                "db_table": "eb_farm_cloud_supply_return",
                "permissions": [
                    ("request_return", "Request supply returns"),
                    ("dispatch_return", "Send supply returns"),
                    ("sign_return", "Sign for or dispute supply returns"),
                    ("resolve_return", "Settle disputed supply returns"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["tracking_no"], name="eb_farm_clo_trackin_93b575_idx")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("dispatched_qty__lte", models.F("return_qty")),
                            ("return_qty__gt", 0),
                            ("restored_source_qty__lte", models.F("received_qty")),
                            models.Q(
                                ("confirmed_at", None),
                                (
                                    "dispatched_qty",
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("received_qty"), "+", models.F("difference_qty")
                                    ),
                                ),
                                _connector="OR",
                            ),
                        ),
                        name="supply_return_quantities",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Inspection",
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
                    "inspection_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("QC"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="inspection no.",
                    ),
                ),
                ("received_qty", apps.core.types.fields.UnitsField(verbose_name="quantity inspected")),
                ("accepted_qty", apps.core.types.fields.UnitsField(verbose_name="accepted")),
                (
                    "pending_inspection_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="awaiting inspection"),
                ),
                ("rejected_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refused")),
                ("shortage_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="short")),
                ("unit_code", models.CharField(max_length=16, verbose_name="unit")),
                ("remark", models.TextField(blank=True, verbose_name="remark")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Some units await a verdict"), ("completed", "Completed")],
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "delivery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="inspections",
                        to="supply.delivery",
                        verbose_name="supply delivery",
                    ),
                ),
                (
                    "follows",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supply.inspection",
                        verbose_name="earlier inspection",
                    ),
                ),
                (
                    "inspected_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="inspected by",
                    ),
                ),
                (
                    "location",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="inspections",
                        to="places.warehouselocation",
                        verbose_name="warehouse location",
                    ),
                ),
                (
                    "warehouse",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.warehouse",
                        verbose_name="warehouse",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="inspections",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
            ],
            options={
                "verbose_name": "inspection",
                "verbose_name_plural": "inspections",
                "db_table": "eb_farm_cloud_supply_inspection",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "received_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("accepted_qty"), "+", models.F("pending_inspection_qty")
                                    ),
                                    "+",
                                    models.F("rejected_qty"),
                                ),
                            )
                        ),
                        name="inspection_adds_up",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Acquisition",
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
                    "acquisition_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("AQ"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="acquisition no.",
                    ),
                ),
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="unit price"),
                ),
                (
                    "total_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="paid to the merchant"
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
                (
                    "calculation_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="calculation and evidence",
                    ),
                ),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("review_remark", models.TextField(blank=True, verbose_name="review remark")),
                ("executed_at", models.DateTimeField(null=True, verbose_name="executed at")),
                (
                    "result_key",
                    apps.core.types.fields.KeyField(max_length=128, null=True, unique=True, verbose_name="result key"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Awaiting review"),
                            ("approved", "Approved, to be executed"),
                            ("executed", "Executed"),
                            ("rejected", "Rejected"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "evidence_file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="attachments.attachment",
                        verbose_name="proof of the merchant's consent",
                    ),
                ),
                (
                    "executed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="executed by",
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
                    "posting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.financialposting",
                        verbose_name="posting",
                    ),
                ),
                (
                    "prepared_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="prepared by",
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
                    "stock_flow",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.stockflow",
                        verbose_name="SKU stock flow",
                    ),
                ),
                (
                    "target_product",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="receiving platform product",
                    ),
                ),
                (
                    "target_sku",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="receiving platform SKU",
                    ),
                ),
                (
                    "supply",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="acquisitions",
                        to="supply.supply",
                        verbose_name="supply",
                    ),
                ),
                (
                    "supply_return",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="acquisitions",
                        to="supply.supplyreturn",
                        verbose_name="lost in the return",
                    ),
                ),
            ],
            options={
                "verbose_name": "platform acquisition",
                "verbose_name_plural": "platform acquisitions",
                "db_table": "eb_farm_cloud_supply_acquisition",
                "permissions": [
                    ("prepare_acquisition", "Prepare platform acquisitions"),
                    ("review_acquisition", "Review platform acquisitions"),
                    ("execute_acquisition", "Execute platform acquisitions"),
                ],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("quantity__gt", 0)), name="acquisition_positive")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
