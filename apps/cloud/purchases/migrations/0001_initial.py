from decimal import Decimal

import django.core.serializers.json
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
        ("activities", "0001_initial"),
        ("catalog", "0001_initial"),
        ("fulfillment", "0001_initial"),
        ("orders", "0001_initial"),
        ("payments", "0001_initial"),
        ("places", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Purchase",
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
                    "sku_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="SKU snapshot",
                    ),
                ),
                (
                    "purchase_unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="flash price"),
                ),
                ("purchase_qty", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "gross_goods_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="goods amount"),
                ),
                (
                    "discount_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="discount"
                    ),
                ),
                (
                    "principal_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="principal"),
                ),
                (
                    "goods_paid_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="paid for the goods"
                    ),
                ),
                (
                    "disposition",
                    models.CharField(
                        choices=[
                            ("none", "Not chosen"),
                            ("shipping", "Ship home"),
                            ("pickup", "Pick up"),
                            ("consign", "Consign"),
                        ],
                        default="none",
                        max_length=16,
                        verbose_name="disposition",
                    ),
                ),
                (
                    "choice_status",
                    models.CharField(
                        choices=[
                            ("pending", "Awaiting a choice"),
                            ("user_chosen", "Chosen by the buyer"),
                            ("system_chosen", "Chosen at the deadline"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="choice",
                    ),
                ),
                ("choice_version", models.PositiveIntegerField(default=1, verbose_name="choice version")),
                ("choice_deadline_at", models.DateTimeField(verbose_name="choice deadline")),
                ("choice_at", models.DateTimeField(null=True, verbose_name="chosen at")),
                (
                    "choice_operator_type",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("system", "System"),
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=16,
                        verbose_name="chosen by",
                    ),
                ),
                (
                    "current_freight_order_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="freight order"),
                ),
                (
                    "freight_status",
                    models.CharField(
                        choices=[
                            ("none", "No freight"),
                            ("unpaid", "Unpaid"),
                            ("paid", "Paid"),
                            ("refunded", "Refunded"),
                        ],
                        default="none",
                        max_length=16,
                        verbose_name="freight",
                    ),
                ),
                (
                    "freight_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="freight paid"
                    ),
                ),
                ("pickup_deadline_at", models.DateTimeField(null=True, verbose_name="pickup deadline")),
                ("primary_completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                ("primary_settlement_eligible_at", models.DateTimeField(null=True, verbose_name="observation ends at")),
                (
                    "primary_refund_status",
                    models.CharField(
                        choices=[
                            ("none", "No refund"),
                            ("pending", "Refund requested"),
                            ("partial", "Partly refunded"),
                            ("full", "Fully refunded"),
                        ],
                        default="none",
                        max_length=16,
                        verbose_name="refund",
                    ),
                ),
                ("primary_refund_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refunded")),
                (
                    "payable_is_behind",
                    models.BooleanField(
                        db_index=True, default=False, verbose_name="its supply payable awaits an update"
                    ),
                ),
                (
                    "shipping_fulfillment_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="shipment"),
                ),
                (
                    "pickup_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="pickup"),
                ),
                (
                    "rule_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="rules as confirmed by the buyer",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("awaiting_choice", "Awaiting a choice"),
                            ("consign_pending", "Awaiting the batch's start"),
                            ("shipping", "Being shipped"),
                            ("pickup_pending", "Awaiting pickup"),
                            ("pickup_partially_verified", "Partly picked up"),
                            ("pickup_overdue", "Pickup overdue"),
                            ("completed", "Completed"),
                            ("refunded", "Refunded"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "activity",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.activity",
                        verbose_name="activity",
                    ),
                ),
                (
                    "activity_product",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.activityproduct",
                        verbose_name="activity product",
                    ),
                ),
                (
                    "activity_sku",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.activitysku",
                        verbose_name="activity SKU",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="purchases",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "group_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.grouporder",
                        verbose_name="group order",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="purchases",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "order_product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="purchase",
                        to="orders.orderline",
                        verbose_name="order line",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
                (
                    "source_sku_value",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="source SKU",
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
            ],
            options={
                "verbose_name": "flash purchase",
                "verbose_name_plural": "flash purchases",
                "db_table": "eb_farm_cloud_order_item",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "choice_deadline_at", "id"], name="idx_purchase_choice")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("discount_amount", 0),
                            ("goods_paid_amount", models.F("principal_amount")),
                            ("principal_amount", models.F("gross_goods_amount")),
                        ),
                        name="purchase_without_discount",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("shipping_fulfillment_id__isnull", True), ("pickup_id__isnull", True), _connector="OR"
                        ),
                        name="purchase_one_destination",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="UserQuota",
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
                ("limit_qty", apps.core.types.fields.UnitsField(verbose_name="limit per buyer")),
                ("locked_unpaid_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="ordered, unpaid")),
                ("paid_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="paid for")),
                ("refunded_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refunded")),
                (
                    "activity_sku",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="activities.activitysku",
                        verbose_name="activity SKU",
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
            ],
            options={
                "verbose_name": "purchase quota",
                "verbose_name_plural": "purchase quotas",
                "db_table": "eb_farm_cloud_user_quota",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("activity_sku", "user"), name="uk_quota"),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "limit_qty__gte",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("locked_unpaid_qty"), "+", models.F("paid_qty")
                                    ),
                                    "-",
                                    models.F("refunded_qty"),
                                ),
                            )
                        ),
                        name="quota_not_passed",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="CloudFreightOrder",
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
                    "freight_order_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("FO"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="freight order no.",
                    ),
                ),
                ("quote_version", models.PositiveIntegerField(verbose_name="quote version")),
                (
                    "address_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="address snapshot",
                    ),
                ),
                (
                    "freight_template_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="freight template"
                    ),
                ),
                (
                    "freight_rule_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="freight calculation",
                    ),
                ),
                (
                    "charge_basis_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="what was charged for",
                    ),
                ),
                ("quote_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="quote hash")),
                (
                    "freight_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="freight due"),
                ),
                ("expired_at", models.DateTimeField(verbose_name="pay before")),
                ("cancelled_at", models.DateTimeField(null=True, verbose_name="cancelled at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("confirmed", "Shipping confirmed"),
                            ("cancelled", "Cancelled"),
                            ("expired", "Timed out"),
                            ("exception", "Paid, but out of date"),
                        ],
                        db_column="business_status",
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "paid_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="freight paid"
                    ),
                ),
                (
                    "pay_status",
                    models.CharField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("paying", "Being paid"),
                            ("paid", "Paid"),
                            ("free", "Nothing to pay"),
                            ("late", "Paid too late"),
                            ("refunding", "Being refunded"),
                            ("refunded", "Refunded"),
                        ],
                        default="unpaid",
                        max_length=16,
                        verbose_name="payment",
                    ),
                ),
                ("pay_time", models.DateTimeField(null=True, verbose_name="paid at")),
                (
                    "pay_type",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("balance", "Balance"),
                            ("free", "Nothing to pay"),
                            ("wechat_mini", "WeChat Pay, mini-program"),
                            ("wechat_h5", "WeChat Pay, mobile web"),
                            ("wechat_qr", "WeChat Pay, QR code"),
                            ("alipay_wap", "Alipay, mobile web"),
                            ("alipay_qr", "Alipay, QR code"),
                        ],
                        max_length=16,
                        verbose_name="payment method",
                    ),
                ),
                (
                    "pay_driver",
                    models.CharField(
                        blank=True,
                        choices=[("balance", "Balance"), ("wechat", "WeChat Pay"), ("alipay", "Alipay")],
                        max_length=16,
                        verbose_name="payment provider",
                    ),
                ),
                (
                    "provider_transaction_id",
                    apps.core.types.fields.KeyField(
                        max_length=64, null=True, unique=True, verbose_name="provider's transaction no."
                    ),
                ),
                (
                    "callback_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, null=True, verbose_name="amount reported by the provider"
                    ),
                ),
                ("callback_at", models.DateTimeField(null=True, verbose_name="reported by the provider at")),
                (
                    "close_status",
                    models.CharField(
                        choices=[
                            ("none", "Nothing to close"),
                            ("pending", "To be closed"),
                            ("closed", "Closed"),
                            ("failed", "Could not be closed"),
                        ],
                        db_index=True,
                        default="none",
                        max_length=16,
                        verbose_name="closing at the provider",
                    ),
                ),
                (
                    "refund_status",
                    models.CharField(
                        choices=[
                            ("none", "No refund"),
                            ("processing", "Processing"),
                            ("succeeded", "Succeeded"),
                            ("failed_retry", "Failed, to be retried"),
                            ("manual_required", "Needs a person"),
                        ],
                        db_index=True,
                        default="none",
                        max_length=16,
                        verbose_name="refund",
                    ),
                ),
                (
                    "refund_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="refunded amount"
                    ),
                ),
                ("refund_version", models.PositiveIntegerField(default=0, verbose_name="refund version")),
                ("error_code", models.CharField(blank=True, max_length=32, verbose_name="error code")),
                ("error_message", models.CharField(blank=True, max_length=255, verbose_name="last error")),
                ("choice_version", models.PositiveIntegerField(verbose_name="choice version")),
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                ("converts_pickup", models.BooleanField(default=False, verbose_name="in place of an overdue pickup")),
                (
                    "fulfillment",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cloud_freight_orders",
                        to="fulfillment.fulfillment",
                        verbose_name="fulfillment",
                    ),
                ),
                (
                    "payment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="payments.payment",
                        verbose_name="payment record",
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
                (
                    "cloud_order_item",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="freight_orders",
                        to="purchases.purchase",
                        verbose_name="flash purchase",
                    ),
                ),
            ],
            options={
                "verbose_name": "flash freight order",
                "verbose_name_plural": "flash freight orders",
                "db_table": "eb_farm_cloud_freight_order",
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "expired_at", "id"], name="idx_cloud_freight_expiry")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Pickup",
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
                    "pickup_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PU"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="pickup no.",
                    ),
                ),
                (
                    "pickup_point_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="pickup point as confirmed",
                    ),
                ),
                ("pickup_qty", apps.core.types.fields.UnitsField(verbose_name="to pick up in all")),
                ("verified_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="handed over")),
                ("remaining_qty", apps.core.types.fields.UnitsField(verbose_name="still to pick up")),
                ("refunded_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refunded")),
                (
                    "converted_shipping_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="shipped instead"),
                ),
                ("exception_buyback_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="bought back")),
                ("voucher_code_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="voucher hash")),
                ("voucher_version", models.PositiveIntegerField(default=1, verbose_name="voucher version")),
                ("valid_from", models.DateTimeField(verbose_name="valid from")),
                ("expires_at", models.DateTimeField(verbose_name="pickup deadline")),
                (
                    "last_verified_by_type",
                    models.CharField(
                        blank=True,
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
                    "last_verified_by_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="last handed over by"
                    ),
                ),
                ("last_verified_at", models.DateTimeField(null=True, verbose_name="last handed over at")),
                ("overdue_at", models.DateTimeField(null=True, verbose_name="became overdue at")),
                (
                    "exception_event_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="incident"),
                ),
                (
                    "shipping_fulfillment_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="shipment"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Awaiting pickup"),
                            ("partially_verified", "Partly picked up"),
                            ("verified", "Picked up"),
                            ("overdue", "Pickup overdue"),
                            ("exception", "Remainder under review"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pickups",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "pickup_point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pickups",
                        to="places.pickuppoint",
                        verbose_name="pickup point",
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
                    "cloud_order_item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pickup",
                        to="purchases.purchase",
                        verbose_name="flash purchase",
                    ),
                ),
            ],
            options={
                "verbose_name": "pickup order",
                "verbose_name_plural": "pickup orders",
                "db_table": "eb_farm_cloud_pickup",
                "permissions": [
                    ("verify_pickup", "Hand over goods against a voucher"),
                    ("manage_pickup", "Extend pickups, reissue vouchers, reverse handovers and settle overdue pickups"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "expires_at", "id"], name="idx_pickup_expiry")],
                "constraints": [
                    models.UniqueConstraint(fields=("voucher_code_hash", "voucher_version"), name="uk_pickup_voucher"),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "pickup_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                models.F("remaining_qty"), "+", models.F("verified_qty")
                                            ),
                                            "+",
                                            models.F("refunded_qty"),
                                        ),
                                        "+",
                                        models.F("converted_shipping_qty"),
                                    ),
                                    "+",
                                    models.F("exception_buyback_qty"),
                                ),
                            )
                        ),
                        name="pickup_quantities",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Holding",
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
                    "holding_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("HD"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="holding no.",
                    ),
                ),
                ("initial_qty", apps.core.types.fields.UnitsField(verbose_name="consigned")),
                ("active_qty", apps.core.types.fields.UnitsField(verbose_name="units taking part")),
                (
                    "sold_equivalent_qty",
                    models.DecimalField(
                        decimal_places=6, default=Decimal("0"), max_digits=20, verbose_name="share of units resold"
                    ),
                ),
                (
                    "unsold_equivalent_qty",
                    models.DecimalField(
                        decimal_places=6, default=Decimal("0"), max_digits=20, verbose_name="share of units unsold"
                    ),
                ),
                (
                    "buyback_equivalent_qty",
                    models.DecimalField(
                        decimal_places=6, default=Decimal("0"), max_digits=20, verbose_name="share of units bought back"
                    ),
                ),
                (
                    "unit_principal",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="flash price"),
                ),
                (
                    "total_principal",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="principal"),
                ),
                (
                    "returned_principal",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="principal paid"
                    ),
                ),
                (
                    "recognized_profit",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="profit recognised"
                    ),
                ),
                (
                    "settled_profit",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="profit paid"
                    ),
                ),
                (
                    "buyback_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="buyback paid"
                    ),
                ),
                (
                    "normal_refund_offset_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="withheld for refunds"
                    ),
                ),
                (
                    "platform_risk_absorbed_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="absorbed by the platform",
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
                ("buyback_rate", apps.core.types.fields.RateField(verbose_name="buyback rate")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Awaiting the batch's start"),
                            ("consigning", "On consignment"),
                            ("settling", "Being settled"),
                            ("completed", "Completed"),
                            ("frozen", "Frozen"),
                        ],
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="holdings",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="holdings",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
                (
                    "cloud_order_item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="holding",
                        to="purchases.purchase",
                        verbose_name="flash purchase",
                    ),
                ),
            ],
            options={
                "verbose_name": "holding",
                "verbose_name_plural": "holdings",
                "db_table": "eb_farm_cloud_holding",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["user", "status"], name="idx_holding_user"),
                    models.Index(fields=["batch", "status"], name="idx_holding_batch"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="RefundImpact",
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
                ("refund_qty", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "refund_principal_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="principal refunded"
                    ),
                ),
                (
                    "activity_return_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="back on flash sale"),
                ),
                (
                    "source_return_qty",
                    apps.core.types.fields.UnitsField(default=0, verbose_name="released to the supply"),
                ),
                ("written_off_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="written off")),
                (
                    "merchant_ledger_adjustment_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="merchant's deduction"
                    ),
                ),
                (
                    "disposition_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="the purchase before the refund",
                    ),
                ),
                (
                    "inventory_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="where the units were",
                    ),
                ),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
                (
                    "status",
                    models.CharField(
                        choices=[("effective", "Effective")],
                        default="effective",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refund_impacts",
                        to="activities.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "cloud_order_item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refund_impacts",
                        to="purchases.purchase",
                        verbose_name="flash purchase",
                    ),
                ),
                (
                    "refund_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="impacts",
                        to="orders.aftersale",
                        verbose_name="after-sale request",
                    ),
                ),
            ],
            options={
                "verbose_name": "flash refund",
                "verbose_name_plural": "flash refunds",
                "db_table": "eb_farm_cloud_primary_refund_impact",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("refund_order", "cloud_order_item"), name="uk_refund_impact"),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "refund_qty",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("activity_return_qty"), "+", models.F("source_return_qty")
                                    ),
                                    "+",
                                    models.F("written_off_qty"),
                                ),
                            )
                        ),
                        name="refund_impact_adds_up",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="FreightRefund",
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
                    "freight_refund_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("FR"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="freight refund no.",
                    ),
                ),
                (
                    "reason_type",
                    models.CharField(
                        choices=[
                            ("late_payment", "Paid too late"),
                            ("stale_payment", "Paid for a replaced or outdated freight order"),
                            ("primary_refund", "The purchase was refunded"),
                            ("platform", "Decided by the platform"),
                        ],
                        max_length=16,
                        verbose_name="why it is refunded",
                    ),
                ),
                ("reason_snapshot", models.CharField(blank=True, max_length=500, verbose_name="reason")),
                (
                    "refund_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount"),
                ),
                (
                    "pay_type",
                    models.CharField(
                        choices=[
                            ("balance", "Balance"),
                            ("free", "Nothing to pay"),
                            ("wechat_mini", "WeChat Pay, mini-program"),
                            ("wechat_h5", "WeChat Pay, mobile web"),
                            ("wechat_qr", "WeChat Pay, QR code"),
                            ("alipay_wap", "Alipay, mobile web"),
                            ("alipay_qr", "Alipay, QR code"),
                        ],
                        max_length=16,
                        verbose_name="payment method",
                    ),
                ),
                (
                    "pay_driver",
                    models.CharField(
                        choices=[("balance", "Balance"), ("wechat", "WeChat Pay"), ("alipay", "Alipay")],
                        max_length=16,
                        verbose_name="payment provider",
                    ),
                ),
                (
                    "provider_refund_id",
                    apps.core.types.fields.KeyField(blank=True, max_length=64, verbose_name="provider's refund no."),
                ),
                ("attempt_count", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("next_retry_at", models.DateTimeField(null=True, verbose_name="next attempt at")),
                ("requested_at", models.DateTimeField(verbose_name="requested at")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="refund completed at")),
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
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="requested by"),
                ),
                ("error_code", models.CharField(blank=True, max_length=32, verbose_name="error code")),
                ("error_message", models.CharField(blank=True, max_length=255, verbose_name="last error")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "To be sent"),
                            ("processing", "Processing"),
                            ("succeeded", "Succeeded"),
                            ("failed_retry", "Failed, to be retried"),
                            ("manual_required", "Needs a person"),
                        ],
                        db_index=True,
                        default="pending",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "freight_order",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="freight_refund",
                        to="purchases.cloudfreightorder",
                        verbose_name="freight order",
                    ),
                ),
                (
                    "refund",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="payments.refund",
                        verbose_name="payment refund",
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
                "verbose_name": "freight refund",
                "verbose_name_plural": "freight refunds",
                "db_table": "eb_farm_cloud_freight_refund",
                "permissions": [("refund_freight", "Refund the freight of flash purchases")],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PickupVerification",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "verification_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PV"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="verification no.",
                    ),
                ),
                ("verified_qty", models.IntegerField(verbose_name="quantity")),
                ("before_qty", apps.core.types.fields.UnitsField(verbose_name="handed over before")),
                ("after_qty", apps.core.types.fields.UnitsField(verbose_name="handed over after")),
                ("voucher_version", models.PositiveIntegerField(verbose_name="voucher version")),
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
                ("evidence_summary", models.CharField(blank=True, max_length=500, verbose_name="evidence or reason")),
                (
                    "idempotency_key",
                    apps.core.types.fields.KeyField(max_length=128, unique=True, verbose_name="result key"),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred at")),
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
                    "pickup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verifications",
                        to="purchases.pickup",
                        verbose_name="pickup order",
                    ),
                ),
                (
                    "pickup_point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.pickuppoint",
                        verbose_name="pickup point",
                    ),
                ),
                (
                    "reverses",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reversal",
                        to="purchases.pickupverification",
                        verbose_name="reverses",
                    ),
                ),
            ],
            options={
                "verbose_name": "pickup verification",
                "verbose_name_plural": "pickup verifications",
                "db_table": "eb_farm_cloud_pickup_verification",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("reverses__isnull", True), ("verified_qty__gt", 0)),
                            models.Q(("reverses__isnull", False), ("verified_qty__lt", 0)),
                            _connector="OR",
                        ),
                        name="pickup_verification_sign",
                    )
                ],
            },
        ),
    ]
