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
        ("accounts", "0001_initial"),
        ("orders", "0001_initial"),
        ("payments", "0001_initial"),
        ("places", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Fulfillment",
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
                ("unit_code", models.CharField(max_length=16, verbose_name="unit")),
                (
                    "planned_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="to deliver"
                    ),
                ),
                (
                    "packed_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="packed, not sent"
                    ),
                ),
                (
                    "shipped_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="sent out"
                    ),
                ),
                (
                    "in_transit_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="with the carrier"
                    ),
                ),
                (
                    "received_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="signed for"
                    ),
                ),
                (
                    "returned_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="came back"
                    ),
                ),
                (
                    "refunded_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        default=Decimal("0.000"),
                        max_digits=14,
                        verbose_name="refunded before receipt",
                    ),
                ),
                (
                    "cancelled_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="no longer to be sent"
                    ),
                ),
                (
                    "fulfillment_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("FF"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="fulfillment no.",
                    ),
                ),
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
                        verbose_name="business",
                    ),
                ),
                ("business_id", models.BigIntegerField(verbose_name="source id")),
                ("sequence_no", models.PositiveIntegerField(verbose_name="delivery round")),
                ("goods_name", models.CharField(max_length=255, verbose_name="goods")),
                ("unit_name", models.CharField(max_length=16, verbose_name="unit")),
                ("whole_units", models.BooleanField(verbose_name="counted in whole units")),
                (
                    "address_status",
                    models.CharField(
                        choices=[("pending", "To be confirmed"), ("confirmed", "Confirmed"), ("locked", "Locked")],
                        default="pending",
                        max_length=16,
                        verbose_name="address status",
                    ),
                ),
                ("address_version", models.PositiveIntegerField(default=0, verbose_name="address version")),
                (
                    "address_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="address snapshot",
                    ),
                ),
                ("receiver_name", models.CharField(blank=True, max_length=50, verbose_name="receiver")),
                ("receiver_phone", models.CharField(blank=True, max_length=20, verbose_name="receiver's phone")),
                ("receiver_address", models.CharField(blank=True, max_length=255, verbose_name="delivery address")),
                (
                    "freight_rule_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="freight rules",
                    ),
                ),
                (
                    "split_reason",
                    models.CharField(
                        choices=[
                            ("none", "Normal delivery"),
                            ("platform_split", "Further delivery, split by the platform"),
                            ("buyer_split", "Split off by the buyer"),
                        ],
                        max_length=16,
                        verbose_name="kind of delivery",
                    ),
                ),
                (
                    "freight_payer",
                    models.CharField(
                        choices=[("platform", "Platform"), ("buyer", "Buyer")],
                        max_length=16,
                        verbose_name="freight paid by",
                    ),
                ),
                (
                    "delivery_type",
                    models.CharField(
                        choices=[("express", "Courier")], default="express", max_length=16, verbose_name="delivery type"
                    ),
                ),
                (
                    "auto_receipt_days",
                    models.PositiveSmallIntegerField(verbose_name="receipt confirms itself after (days)"),
                ),
                ("after_sale_days", models.PositiveSmallIntegerField(verbose_name="after-sale period (days)")),
                ("address_due_at", models.DateTimeField(null=True, verbose_name="address due at")),
                ("overdue_at", models.DateTimeField(null=True, verbose_name="buyer overdue since")),
                ("receive_due_at", models.DateTimeField(null=True, verbose_name="receipt confirms itself at")),
                ("next_reminder_at", models.DateTimeField(null=True, verbose_name="next reminder at")),
                ("received_at", models.DateTimeField(null=True, verbose_name="received at")),
                ("after_sale_ends_at", models.DateTimeField(null=True, verbose_name="after-sale period ends at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("awaiting_address", "Awaiting an address"),
                            ("awaiting_freight", "Awaiting the freight"),
                            ("pending_dispatch", "Awaiting dispatch"),
                            ("partially_shipped", "Partly shipped"),
                            ("shipped", "Shipped"),
                            ("received", "Signed for"),
                            ("after_sale", "Came back, in after-sales"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="awaiting_address",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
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
                    "merchant",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="shipped by merchant",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="fulfillments",
                        to="orders.order",
                        verbose_name="order",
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
            ],
            options={
                "verbose_name": "fulfillment",
                "verbose_name_plural": "fulfillments",
                "db_table": "eb_farm_fulfillment",
                "permissions": [
                    ("ship_fulfillment", "Pack and ship parcels, and take them back"),
                    ("manage_fulfillment", "Correct addresses and cancel fulfillments"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["receiver_phone"], name="eb_farm_ful_receive_9e94fb_idx"),
                    models.Index(fields=["status", "next_reminder_at", "id"], name="idx_fulfillment_reminder"),
                    models.Index(fields=["status", "after_sale_ends_at", "id"], name="idx_fulfillment_complete"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("business_type", "business_id", "sequence_no"), name="uk_fulfillment"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("split_reason", "none"),
                            models.Q(("freight_payer", "platform"), ("split_reason", "platform_split")),
                            models.Q(("freight_payer", "buyer"), ("split_reason", "buyer_split")),
                            _connector="OR",
                        ),
                        name="fulfillment_splitter_pays",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="FulfillmentItem",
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
                ("unit_code", models.CharField(max_length=16, verbose_name="unit")),
                (
                    "planned_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, max_digits=14, verbose_name="to deliver"
                    ),
                ),
                (
                    "packed_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="packed, not sent"
                    ),
                ),
                (
                    "shipped_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="sent out"
                    ),
                ),
                (
                    "in_transit_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="with the carrier"
                    ),
                ),
                (
                    "received_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="signed for"
                    ),
                ),
                (
                    "returned_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="came back"
                    ),
                ),
                (
                    "refunded_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3,
                        default=Decimal("0.000"),
                        max_digits=14,
                        verbose_name="refunded before receipt",
                    ),
                ),
                (
                    "cancelled_qty",
                    apps.core.types.quantities.QuantityField(
                        decimal_places=3, default=Decimal("0.000"), max_digits=14, verbose_name="no longer to be sent"
                    ),
                ),
                (
                    "output_allocation_id",
                    apps.core.types.fields.RefField(
                        blank=True, db_index=True, null=True, verbose_name="output allocation"
                    ),
                ),
                (
                    "output_batch_id",
                    apps.core.types.fields.RefField(blank=True, db_index=True, null=True, verbose_name="output batch"),
                ),
                ("goods_name", models.CharField(max_length=255, verbose_name="goods")),
                ("lot_no", models.CharField(blank=True, max_length=32, verbose_name="lot no.")),
                (
                    "fulfillment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="fulfillment.fulfillment",
                        verbose_name="fulfillment",
                    ),
                ),
                (
                    "location",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="places.warehouselocation",
                        verbose_name="warehouse location",
                    ),
                ),
            ],
            options={
                "verbose_name": "fulfillment item",
                "verbose_name_plural": "fulfillment items",
                "db_table": "eb_farm_fulfillment_item",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("fulfillment", "output_allocation_id"), name="uk_fulfillment_item"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("in_transit_qty__gte", 0),
                            ("packed_qty__gte", 0),
                            ("received_qty__lte", models.F("planned_qty")),
                        ),
                        name="fulfillment_item_within_plan",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OutputFreightOrder",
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
                ("address_version", models.PositiveIntegerField(verbose_name="address version")),
                (
                    "fulfillment",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="freight_orders",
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
            ],
            options={
                "verbose_name": "harvest freight order",
                "verbose_name_plural": "harvest freight orders",
                "db_table": "eb_farm_fulfillment_freight_order",
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "expired_at", "id"], name="idx_output_freight_expiry")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Package",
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
                    "package_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("PK"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="package no.",
                    ),
                ),
                (
                    "quantity",
                    apps.core.types.quantities.QuantityField(decimal_places=3, max_digits=14, verbose_name="quantity"),
                ),
                (
                    "carrier_code",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("SF", "SF Express"),
                            ("JD", "JD Logistics"),
                            ("EMS", "EMS"),
                            ("POST", "China Post"),
                            ("ZTO", "ZTO Express"),
                            ("YTO", "YTO Express"),
                            ("STO", "STO Express"),
                            ("YUNDA", "Yunda Express"),
                            ("JT", "J&T Express"),
                            ("DEPPON", "Deppon Express"),
                            ("OTHER", "Another carrier"),
                        ],
                        max_length=16,
                        verbose_name="parcel carrier",
                    ),
                ),
                (
                    "tracking_no",
                    apps.core.types.fields.KeyField(
                        db_index=True, max_length=40, null=True, verbose_name="tracking no."
                    ),
                ),
                ("shipped_at", models.DateTimeField(null=True, verbose_name="shipped at")),
                ("receive_due_at", models.DateTimeField(null=True, verbose_name="receipt confirms itself at")),
                ("received_at", models.DateTimeField(null=True, verbose_name="received at")),
                ("returned_at", models.DateTimeField(null=True, verbose_name="came back at")),
                ("return_reason", models.CharField(blank=True, max_length=500, verbose_name="why it came back")),
                ("goods_intact", models.BooleanField(null=True, verbose_name="the goods are back and fit to send")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("packed", "Packed"),
                            ("shipped", "Shipped"),
                            ("received", "Signed for"),
                            ("returned", "Came back"),
                            ("cancelled", "Unpacked"),
                        ],
                        default="packed",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "fulfillment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="packages",
                        to="fulfillment.fulfillment",
                        verbose_name="fulfillment",
                    ),
                ),
                (
                    "packed_by",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="packed by",
                    ),
                ),
            ],
            options={
                "verbose_name": "package",
                "verbose_name_plural": "packages",
                "db_table": "eb_farm_fulfillment_package",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "receive_due_at", "id"], name="idx_package_receipt")],
                "constraints": [
                    models.UniqueConstraint(fields=("carrier_code", "tracking_no"), name="uk_package_tracking")
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="PackageItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                (
                    "quantity",
                    apps.core.types.quantities.QuantityField(decimal_places=3, max_digits=14, verbose_name="quantity"),
                ),
                (
                    "fulfillment_item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="fulfillment.fulfillmentitem",
                        verbose_name="fulfillment item",
                    ),
                ),
                (
                    "package",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="fulfillment.package",
                        verbose_name="package",
                    ),
                ),
            ],
            options={
                "verbose_name": "package item",
                "verbose_name_plural": "package items",
                "db_table": "eb_farm_fulfillment_package_item",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("package", "fulfillment_item"), name="uk_package_item"),
                    models.CheckConstraint(condition=models.Q(("quantity__gt", 0)), name="package_item_not_empty"),
                ],
            },
        ),
        migrations.AddField(
            model_name="fulfillment",
            name="current_freight_order",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="fulfillment.outputfreightorder",
                verbose_name="freight order",
            ),
        ),
    ]
