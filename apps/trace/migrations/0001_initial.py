import django.core.serializers.json
import django.db.models.deletion
import django_fsm
from django.conf import settings
from django.db import migrations, models

import apps.core.clock
import apps.core.types.fields
import apps.trace.models.archives


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attachments", "0001_initial"),
        ("catalog", "0001_initial"),
        ("harvest", "0001_initial"),
        ("production", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PublicWarning",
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
                ("lot_no", models.CharField(max_length=32, verbose_name="lot no.")),
                ("goods", models.CharField(max_length=255, verbose_name="goods")),
                ("message", models.TextField(max_length=500, verbose_name="what buyers are told")),
                ("lifted_at", models.DateTimeField(null=True, verbose_name="taken down at")),
                (
                    "output_batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="harvest.outputbatch",
                        verbose_name="output batch",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.product",
                        verbose_name="product",
                    ),
                ),
            ],
            options={
                "verbose_name": "public warning",
                "verbose_name_plural": "public warnings",
                "db_table": "eb_farm_trace_warning",
                "default_permissions": (),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Archive",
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
                    "trace_no",
                    apps.core.types.fields.NumberField(
                        default=apps.core.types.fields.NextNumber("TR"),
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="trace no.",
                    ),
                ),
                (
                    "public_code",
                    apps.core.types.fields.KeyField(
                        default=apps.trace.models.archives.new_public_code,
                        editable=False,
                        max_length=32,
                        unique=True,
                        verbose_name="public code",
                    ),
                ),
                (
                    "archive_type",
                    models.CharField(
                        choices=[
                            ("production_batch", "A whole production batch"),
                            ("output_batch", "One output batch"),
                        ],
                        max_length=32,
                        verbose_name="covers",
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="name")),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Not published"), ("published", "Published"), ("withdrawn", "Withdrawn")],
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "output_batch",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="archive",
                        to="harvest.outputbatch",
                        verbose_name="output batch",
                    ),
                ),
                (
                    "production_batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="archives",
                        to="production.productionbatch",
                        verbose_name="production batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "trace archive",
                "verbose_name_plural": "trace archives",
                "db_table": "eb_farm_trace_archive",
                "permissions": [
                    ("edit_archive", "Draft trace archives and add their materials"),
                    ("review_archive", "Review trace versions"),
                    ("publish_archive", "Publish and withdraw trace archives"),
                ],
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ArchiveVersion",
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
                ("title", models.CharField(max_length=100, verbose_name="public title")),
                (
                    "public_snapshot",
                    apps.core.types.fields.SnapshotField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        verbose_name="public content",
                    ),
                ),
                ("content_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="content hash")),
                ("reviewed_at", models.DateTimeField(null=True, verbose_name="reviewed at")),
                ("review_remark", models.TextField(blank=True, verbose_name="review remark")),
                ("published_at", models.DateTimeField(null=True, verbose_name="published at")),
                ("withdrawn_at", models.DateTimeField(null=True, verbose_name="withdrawn at")),
                ("withdraw_reason", models.TextField(blank=True, verbose_name="why it was withdrawn")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pending_review", "Awaiting review"),
                            ("awaiting_publication", "Approved, to be published"),
                            ("rejected", "Rejected"),
                            ("void", "Replaced by a newer draft"),
                            ("published", "Published"),
                            ("closed", "Replaced by a newer version"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        db_index=True,
                        default="draft",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "archive",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="trace.archive",
                        verbose_name="trace archive",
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
                    "published_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="published by",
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
                    "withdrawn_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="withdrawn by",
                    ),
                ),
            ],
            options={
                "verbose_name": "trace version",
                "verbose_name_plural": "trace versions",
                "db_table": "eb_farm_trace_version",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("archive", "version_no"), name="uk_trace_version")],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ArchiveMaterial",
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
                ("content_hash", apps.core.types.fields.KeyField(max_length=64, verbose_name="content hash")),
                ("reminded_at", models.DateTimeField(null=True, verbose_name="expiry reminder at")),
                (
                    "status",
                    models.CharField(
                        choices=[("effective", "Valid"), ("expired", "Expired"), ("void", "Void")],
                        default="effective",
                        editable=False,
                        max_length=32,
                        verbose_name="status",
                    ),
                ),
                (
                    "archive",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="materials",
                        to="trace.archive",
                        verbose_name="trace archive",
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
                    "first_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="trace.archiveversion",
                        verbose_name="first published in",
                    ),
                ),
            ],
            options={
                "verbose_name": "trace material",
                "verbose_name_plural": "trace materials",
                "db_table": "eb_farm_trace_material",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["status", "expire_at", "id"], name="idx_trace_material_expiry")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("expire_at__isnull", True), ("expire_at__gt", models.F("effective_at")), _connector="OR"
                        ),
                        name="trace_material_period",
                    )
                ],
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="ArchiveLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=apps.core.clock.now, editable=False, verbose_name="created at"),
                ),
                ("target_type", models.CharField(max_length=64, verbose_name="target type")),
                ("target_id", models.BigIntegerField(verbose_name="target id")),
                (
                    "relation_type",
                    models.CharField(
                        choices=[
                            ("subject", "Is about"),
                            ("origin", "Comes from"),
                            ("record", "Shows the record"),
                            ("material", "Shows the material"),
                            ("product", "Is sold as"),
                        ],
                        max_length=16,
                        verbose_name="relation",
                    ),
                ),
                (
                    "archive",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="trace.archive",
                        verbose_name="trace archive",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="links",
                        to="trace.archiveversion",
                        verbose_name="trace version",
                    ),
                ),
            ],
            options={
                "verbose_name": "trace link",
                "verbose_name_plural": "trace links",
                "db_table": "eb_farm_trace_link",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["target_type", "target_id"], name="idx_trace_link_target")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("archive", "version", "target_type", "target_id", "relation_type"), name="uk_trace_link"
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="archive",
            name="current_published_version",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="trace.archiveversion",
                verbose_name="version on the public page",
            ),
        ),
        migrations.AddConstraint(
            model_name="archive",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("current_published_version__isnull", False), ("status", "published")),
                    models.Q(
                        models.Q(("status", "published"), _negated=True), ("current_published_version__isnull", True)
                    ),
                    _connector="OR",
                ),
                name="archive_published_has_version",
            ),
        ),
    ]
