import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.accounts.models.scopes
import apps.accounts.models.service
import apps.core.clock
import apps.core.types.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Merchant",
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
                    "merchant_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("MC"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="merchant no.",
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("contact_name", models.CharField(blank=True, max_length=50, verbose_name="contact")),
                (
                    "contact_phone",
                    models.CharField(
                        blank=True,
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\+?[0-9][0-9 -]{4,18}[0-9]\\Z", "Enter a phone number, such as 13800138000."
                            )
                        ],
                        verbose_name="phone",
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=255, verbose_name="address")),
                (
                    "commission_rate",
                    apps.core.types.fields.RateField(
                        default=0, help_text="The platform's share of normal shop orders.", verbose_name="commission"
                    ),
                ),
                (
                    "is_platform",
                    models.BooleanField(editable=False, null=True, unique=True, verbose_name="the platform itself"),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="enabled")),
            ],
            options={
                "verbose_name": "merchant",
                "verbose_name_plural": "merchants",
                "default_permissions": ("view", "add", "change"),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Role",
            fields=[],
            options={
                "verbose_name": "role",
                "verbose_name_plural": "roles",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("auth.group",),
            managers=[
                ("objects", django.contrib.auth.models.GroupManager()),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                ("name", models.CharField(blank=True, max_length=50, verbose_name="display name")),
                (
                    "phone",
                    models.CharField(
                        blank=True,
                        db_index=True,
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\+?[0-9][0-9 -]{4,18}[0-9]\\Z", "Enter a phone number, such as 13800138000."
                            )
                        ],
                        verbose_name="phone",
                    ),
                ),
                (
                    "verified_phone",
                    models.CharField(
                        editable=False, max_length=20, null=True, unique=True, verbose_name="verified phone"
                    ),
                ),
                ("session_epoch", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        default="buyer",
                        max_length=16,
                        verbose_name="account type",
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
            ],
            options={
                "verbose_name": "account",
                "verbose_name_plural": "accounts",
                "permissions": [
                    ("manage_buyer", "Disable accounts and give them reset links"),
                    ("manage_staff", "Create staff accounts and set their roles"),
                    ("see_phones", "See whole phone numbers"),
                ],
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("kind", "merchant"), _negated=True), ("merchant__isnull", False), _connector="OR"
                        ),
                        name="merchant_staff_have_a_merchant",
                    )
                ],
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ServiceProfile",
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
                ("farm_enabled", models.BooleanField(default=False, verbose_name="may use the farm desk")),
                ("mobile_enabled", models.BooleanField(default=False, verbose_name="may use a phone or PDA")),
                (
                    "default_workspace",
                    models.CharField(
                        choices=[
                            ("chat", "Customer service"),
                            ("farm_desk", "Farm desk"),
                            ("farm_work", "Phone and PDA"),
                        ],
                        default="chat",
                        max_length=20,
                        verbose_name="starts in",
                    ),
                ),
                ("scope_version", models.PositiveIntegerField(default=0, verbose_name="scope set version")),
                ("last_scope_change_at", models.DateTimeField(null=True, verbose_name="scopes last changed at")),
                (
                    "service",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="service_profile",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="account",
                    ),
                ),
            ],
            options={
                "verbose_name": "service profile",
                "verbose_name_plural": "service profiles",
                "db_table": "eb_farm_service_profile",
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ServiceScope",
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
                    "scope_type",
                    models.CharField(
                        choices=apps.accounts.models.scopes.scope_types, max_length=32, verbose_name="scope type"
                    ),
                ),
                ("scope_object_id", models.PositiveBigIntegerField(default=0, verbose_name="scope object id")),
                ("scope_object_name", models.CharField(blank=True, max_length=200, verbose_name="scope object")),
                ("valid_from", models.DateTimeField(verbose_name="valid from")),
                ("valid_to", models.DateTimeField(blank=True, null=True, verbose_name="valid until")),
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
                (
                    "duty_code",
                    models.CharField(choices=apps.accounts.models.service.duties, max_length=40, verbose_name="duty"),
                ),
                (
                    "created_by_type",
                    models.CharField(
                        choices=[
                            ("system", "System"),
                            ("buyer", "Buyer"),
                            ("platform", "Platform staff"),
                            ("merchant", "Merchant staff"),
                            ("service", "Service staff"),
                        ],
                        max_length=20,
                        verbose_name="operator type",
                    ),
                ),
                ("revoke_reason", models.CharField(blank=True, max_length=500, verbose_name="why it was revoked")),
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
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.merchant",
                        verbose_name="merchant",
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="duties",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="account",
                    ),
                ),
            ],
            options={
                "verbose_name": "service duty",
                "verbose_name_plural": "service duties",
                "db_table": "eb_farm_service_scope",
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["service", "status", "valid_from", "valid_to"], name="idx_service_valid"),
                    models.Index(fields=["scope_type", "scope_object_id", "status"], name="idx_scope_object"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("service", "duty_code", "scope_type", "scope_object_id"), name="uk_service_duty_scope"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("valid_to__isnull", True), ("valid_to__gt", models.F("valid_from")), _connector="OR"
                        ),
                        name="service_scope_window",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="WeChatIdentity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("openid", apps.core.types.fields.KeyField(max_length=64, unique=True)),
                ("unionid", apps.core.types.fields.KeyField(blank=True, max_length=64)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="wechat",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="AdminScope",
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
                    "scope_type",
                    models.CharField(
                        choices=apps.accounts.models.scopes.scope_types, max_length=32, verbose_name="scope type"
                    ),
                ),
                ("scope_object_id", models.PositiveBigIntegerField(default=0, verbose_name="scope object id")),
                ("scope_object_name", models.CharField(blank=True, max_length=200, verbose_name="scope object")),
                ("valid_from", models.DateTimeField(verbose_name="valid from")),
                ("valid_to", models.DateTimeField(blank=True, null=True, verbose_name="valid until")),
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
                (
                    "domain_code",
                    models.CharField(
                        choices=apps.accounts.models.scopes.domains, max_length=32, verbose_name="business domain"
                    ),
                ),
                ("scope_set_version", models.PositiveIntegerField(default=1, verbose_name="scope set version")),
                (
                    "admin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="scopes",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="account",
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
                    "updated_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="updated by",
                    ),
                ),
            ],
            options={
                "verbose_name": "staff scope",
                "verbose_name_plural": "staff scopes",
                "db_table": "eb_farm_admin_scope",
                "permissions": [
                    ("grant_scope", "Grant and revoke scopes"),
                    ("grant_platform_scope", "Grant platform-wide scopes"),
                ],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        fields=["admin", "domain_code", "status", "valid_from", "valid_to"],
                        name="idx_admin_scope_valid",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("admin", "domain_code", "scope_type", "scope_object_id"), name="uk_admin_domain_scope"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("valid_to__isnull", True), ("valid_to__gt", models.F("valid_from")), _connector="OR"
                        ),
                        name="admin_scope_window",
                    ),
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
    ]
