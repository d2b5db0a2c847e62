from decimal import Decimal

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("catalog", "0001_initial"),
        ("payments", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Address",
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
                ("name", models.CharField(max_length=50, verbose_name="receiver")),
                (
                    "phone",
                    models.CharField(
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\+?[0-9][0-9 -]{4,18}[0-9]\\Z", "Enter a phone number, such as 13800138000."
                            )
                        ],
                        verbose_name="receiver's phone",
                    ),
                ),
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
                ("detail", models.CharField(max_length=200, verbose_name="street and number")),
                ("is_default", models.BooleanField(default=False, verbose_name="default address")),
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
                "verbose_name": "delivery address",
                "verbose_name_plural": "delivery addresses",
                "default_permissions": (),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Coupon",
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
                ("name", models.CharField(max_length=60, verbose_name="name")),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        help_text="The platform bears it. It pays for goods, never for freight or flash sales.",
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.01"))],
                        verbose_name="face value",
                    ),
                ),
                (
                    "min_spend",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="for goods worth at least",
                    ),
                ),
                ("valid_from", models.DateTimeField(verbose_name="valid from")),
                ("valid_to", models.DateTimeField(verbose_name="valid until")),
                (
                    "total_qty",
                    apps.core.types.fields.UnitsField(
                        validators=[django.core.validators.MinValueValidator(1)], verbose_name="coupons in all"
                    ),
                ),
                (
                    "per_user_limit",
                    apps.core.types.fields.UnitsField(
                        default=1,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="coupons per buyer",
                    ),
                ),
                (
                    "is_public",
                    models.BooleanField(
                        default=True, help_text="Otherwise only staff can grant it.", verbose_name="buyers can claim it"
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Disabling or editing it does not touch coupons already issued.",
                        verbose_name="enabled",
                    ),
                ),
            ],
            options={
                "verbose_name": "coupon",
                "verbose_name_plural": "coupons",
                "permissions": [("grant_coupon", "Grant coupons")],
                "default_permissions": ("view", "add", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("valid_to__gt", models.F("valid_from"))),
                        name="coupon_window",
                        violation_error_message="A coupon must end after it starts.",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="CartLine",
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
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "sku",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="SKU",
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
                "verbose_name": "cart line",
                "verbose_name_plural": "cart lines",
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("user", "sku"), name="uk_cart_line")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="UserCoupon",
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
                ("name", models.CharField(max_length=60, verbose_name="name")),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        help_text="The platform bears it. It pays for goods, never for freight or flash sales.",
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.01"))],
                        verbose_name="face value",
                    ),
                ),
                (
                    "min_spend",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="for goods worth at least",
                    ),
                ),
                ("valid_from", models.DateTimeField(verbose_name="valid from")),
                ("valid_to", models.DateTimeField(verbose_name="valid until")),
                (
                    "coupon_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("CP"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="coupon no.",
                    ),
                ),
                ("serial", models.PositiveIntegerField(verbose_name="serial number")),
                (
                    "status",
                    models.CharField(
                        choices=[("unused", "Unused"), ("used", "Used")],
                        default="unused",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "coupon",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="issued",
                        to="orders.coupon",
                        verbose_name="coupon",
                    ),
                ),
                (
                    "granted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="granted by",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="coupons",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "issued coupon",
                "verbose_name_plural": "issued coupons",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("coupon", "serial"), name="uk_coupon_serial")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="GroupOrder",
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
                    "group_order_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("GO"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="group order no.",
                    ),
                ),
                (
                    "finance_policy",
                    models.CharField(
                        choices=[("normal", "Normal"), ("farm_managed", "Managed by its business line")],
                        max_length=16,
                        verbose_name="finance policy",
                    ),
                ),
                (
                    "pay_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount due"),
                ),
                ("expires_at", models.DateTimeField(verbose_name="pay before")),
                (
                    "pay_method",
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
                ("paid_at", models.DateTimeField(null=True, verbose_name="paid at")),
                ("cancelled_at", models.DateTimeField(null=True, verbose_name="cancelled at")),
                (
                    "status",
                    models.CharField(
                        choices=[("unpaid", "Unpaid"), ("paid", "Paid"), ("cancelled", "Cancelled")],
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "payment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="group_order",
                        to="payments.payment",
                        verbose_name="paid by",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="group_orders",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
                (
                    "coupon",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="group_orders",
                        to="orders.usercoupon",
                        verbose_name="coupon",
                    ),
                ),
            ],
            options={
                "verbose_name": "group order",
                "verbose_name_plural": "group orders",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "expires_at", "id"], name="idx_group_order_lapse")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Order",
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
                        default=apps.core.types.fields.NextNumber("OR"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="order no.",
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
                (
                    "goods_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="goods amount"),
                ),
                (
                    "subsidy_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="platform coupon"
                    ),
                ),
                (
                    "freight_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="freight amount"
                    ),
                ),
                (
                    "freight_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="freight calculation",
                    ),
                ),
                (
                    "pay_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount due"),
                ),
                ("receiver_name", models.CharField(blank=True, max_length=50, verbose_name="receiver")),
                ("receiver_phone", models.CharField(blank=True, max_length=20, verbose_name="receiver's phone")),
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
                ("receiver_address", models.CharField(blank=True, max_length=255, verbose_name="delivery address")),
                ("note", models.CharField(blank=True, max_length=200, verbose_name="buyer's note")),
                ("carrier", models.CharField(blank=True, max_length=50, verbose_name="carrier")),
                (
                    "tracking_no",
                    models.CharField(blank=True, db_index=True, max_length=64, verbose_name="tracking no."),
                ),
                ("commission_rate", apps.core.types.fields.RateField(null=True, verbose_name="commission rate")),
                (
                    "after_sale_days",
                    models.PositiveSmallIntegerField(null=True, verbose_name="after-sale period (days)"),
                ),
                (
                    "auto_receipt_days",
                    models.PositiveSmallIntegerField(null=True, verbose_name="receipt confirms itself after (days)"),
                ),
                ("paid_at", models.DateTimeField(null=True, verbose_name="paid at")),
                ("shipped_at", models.DateTimeField(null=True, verbose_name="shipped at")),
                ("receipt_due_at", models.DateTimeField(null=True, verbose_name="receipt confirms itself at")),
                ("received_at", models.DateTimeField(null=True, verbose_name="received at")),
                ("after_sale_ends_at", models.DateTimeField(null=True, verbose_name="after-sale period ends at")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="completed at")),
                (
                    "refund_status",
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
                (
                    "refunded_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="refunded amount"
                    ),
                ),
                (
                    "refunded_freight_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="of which freight"
                    ),
                ),
                (
                    "locked_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="locked for the merchant"
                    ),
                ),
                (
                    "commission_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="commission taken"
                    ),
                ),
                (
                    "released_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="released to the merchant",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("paid", "Paid"),
                            ("pending_shipment", "To be shipped"),
                            ("shipped", "Shipped"),
                            ("received", "Received"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                            ("refunded", "Refunded"),
                        ],
                        default="unpaid",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "group_order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="orders.grouporder",
                        verbose_name="group order",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "order",
                "verbose_name_plural": "orders",
                "permissions": [("ship_order", "Ship orders")],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["paid_at"], name="orders_orde_paid_at_8fa0ef_idx"),
                    models.Index(fields=["receiver_phone"], name="orders_orde_receive_936934_idx"),
                    models.Index(fields=["status", "receipt_due_at", "id"], name="idx_order_receipt"),
                    models.Index(fields=["status", "after_sale_ends_at", "id"], name="idx_order_release"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AfterSale",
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
                    "after_sale_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("AS"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="after-sale no.",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("money_only", "Money only"), ("goods_back", "Goods back")],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
                (
                    "goods_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="refund for goods"),
                ),
                (
                    "freight_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="refund of freight"
                    ),
                ),
                (
                    "amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="refund in all"),
                ),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("review_remark", models.TextField(blank=True, verbose_name="review remark")),
                ("return_address", models.CharField(blank=True, max_length=400, verbose_name="send the goods to")),
                ("return_due_at", models.DateTimeField(null=True, verbose_name="send the goods before")),
                ("carrier", models.CharField(blank=True, max_length=50, verbose_name="carrier")),
                (
                    "tracking_no",
                    models.CharField(blank=True, db_index=True, max_length=64, verbose_name="tracking no."),
                ),
                ("granted_at", models.DateTimeField(null=True, verbose_name="refund granted at")),
                ("refunded_at", models.DateTimeField(null=True, verbose_name="refunded at")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Awaiting review"),
                            ("awaiting_return", "To be sent back"),
                            ("returning", "On the way back"),
                            ("refunding", "Money on its way"),
                            ("succeeded", "Refunded"),
                            ("rejected", "Rejected"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending_review",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "refund",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="after_sale",
                        to="payments.refund",
                        verbose_name="refund through the payment",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="requested by",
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
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="after_sales",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
            ],
            options={
                "verbose_name": "after-sale request",
                "verbose_name_plural": "after-sale requests",
                "permissions": [
                    ("open_aftersale", "Request refunds for buyers"),
                    ("review_aftersale", "Review after-sale requests"),
                    ("receive_aftersale", "Receive returned goods"),
                ],
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "return_due_at", "id"], name="idx_after_sale_return")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OrderLine",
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
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "unit_price",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="unit price"),
                ),
                (
                    "paid_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="amount"),
                ),
                (
                    "subsidy_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="platform subsidy"
                    ),
                ),
                ("refunded_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="refunded")),
                (
                    "refunded_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, default=Decimal("0.00"), max_digits=14, verbose_name="refunded amount"
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="orders.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "sku",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.sku",
                        verbose_name="SKU",
                    ),
                ),
            ],
            options={
                "verbose_name": "order line",
                "verbose_name_plural": "order lines",
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("quantity__gt", 0), ("refunded_qty__lte", models.F("quantity"))),
                        name="order_line_quantity",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="OrderBinding",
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
                        verbose_name="business",
                    ),
                ),
                ("aggregate_type", models.CharField(max_length=64, verbose_name="target type")),
                ("aggregate_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "finance_policy",
                    models.CharField(
                        choices=[("normal", "Normal"), ("farm_managed", "Managed by its business line")],
                        max_length=16,
                        verbose_name="finance policy",
                    ),
                ),
                (
                    "stock_policy",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("cloud_primary", "Flash sale"),
                            ("cloud_resale", "Resale"),
                            ("asset_capacity", "Asset capacity"),
                        ],
                        max_length=16,
                        verbose_name="stock policy",
                    ),
                ),
                (
                    "fulfillment_policy",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("deferred_choice", "Buyer chooses later"),
                            ("farm_fulfillment", "Farm delivery"),
                        ],
                        max_length=16,
                        verbose_name="fulfillment policy",
                    ),
                ),
                (
                    "payment_status",
                    models.CharField(
                        choices=[("unpaid", "Unpaid"), ("paid", "Paid"), ("cancelled", "Cancelled")],
                        default="unpaid",
                        max_length=16,
                        verbose_name="payment",
                    ),
                ),
                (
                    "refund_status",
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
                (
                    "status",
                    models.CharField(
                        choices=[("active", "Active"), ("closed", "Closed"), ("reversed", "Reversed")],
                        default="active",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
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
                    "merchant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.order",
                        verbose_name="order",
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
                    "order_product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="binding",
                        to="orders.orderline",
                        verbose_name="order line",
                    ),
                ),
            ],
            options={
                "verbose_name": "order binding",
                "verbose_name_plural": "order bindings",
                "db_table": "eb_farm_order_binding",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["business_type", "aggregate_id"], name="idx_binding_aggregate"),
                    models.Index(fields=["payment_status", "status"], name="idx_binding_payment"),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="AfterSaleLine",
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
                ("quantity", apps.core.types.fields.UnitsField(verbose_name="quantity")),
                (
                    "goods_amount",
                    apps.core.types.fields.MoneyField(decimal_places=2, max_digits=14, verbose_name="refund for goods"),
                ),
                (
                    "subsidy_amount",
                    apps.core.types.fields.MoneyField(
                        decimal_places=2, max_digits=14, verbose_name="subsidy taken back"
                    ),
                ),
                ("resalable_qty", apps.core.types.fields.UnitsField(default=0, verbose_name="back in stock")),
                (
                    "after_sale",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="orders.aftersale",
                        verbose_name="after-sale request",
                    ),
                ),
                (
                    "line",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="after_sale_lines",
                        to="orders.orderline",
                        verbose_name="order line",
                    ),
                ),
            ],
            options={
                "verbose_name": "after-sale line",
                "verbose_name_plural": "after-sale lines",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("after_sale", "line"), name="uk_after_sale_line"),
                    models.CheckConstraint(
                        condition=models.Q(("resalable_qty__lte", models.F("quantity"))),
                        name="after_sale_line_quantity",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
