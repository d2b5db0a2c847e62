from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.core.background.leases import Leased
from apps.core.history.models import Operator
from apps.core.records import Rank, Record, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, NumberField, RefField, SnapshotField


class Operation(Leased, Versioned):
    """Long work that a worker does for someone, who follows it by its number."""

    class Type(models.TextChoices):
        EXPORT = "export", _("Export")
        IMPORT_PREVIEW = "import_preview", _("Import preview")
        IMPORT = "import", _("Import")
        BULK_COMMAND = "bulk_command", _("Bulk action")
        VERIFY = "verify", _("Check of the books")
        RECALCULATE_PREVIEW = "recalculate_preview", _("Recalculation preview")
        RECALCULATE = "recalculate", _("Recalculation")

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        PARTLY_FAILED = "partly_failed", _("Partly failed")
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    class Lane(models.TextChoices):
        SHORT = "short"
        BULK = "bulk"
        FILES = "files"
        CHECKS = "checks"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    operation_no = NumberField(_("operation no."), prefix="BG")
    operation_type = models.CharField(_("type"), max_length=32, choices=Type)
    target_type = models.CharField(_("target type"), max_length=64, blank=True)
    # For a preview, the operation that carried it out.
    target_id = models.BigIntegerField(_("target id"), null=True)
    arguments = SnapshotField()
    trace_id = models.CharField(_("trace id"), max_length=32, blank=True)
    language = models.CharField(max_length=16)
    requested_by_type = models.CharField(_("operator type"), max_length=16, choices=Operator)
    requested_by_id = RefField(_("requested by"), to="accounts.User", null=True)
    # Whose staff the requester is.
    merchant_id = RefField(null=True)
    progress_total = models.PositiveIntegerField(_("to do"), default=0)
    progress_done = models.PositiveIntegerField(_("done so far"), default=0)
    success_count = models.PositiveIntegerField(_("succeeded"), default=0)
    failure_count = models.PositiveIntegerField(_("failed"), default=0)
    current_step = models.CharField(_("current step"), max_length=100, blank=True)
    # What a worker that takes over goes on from, and in the end the table that the page shows.
    findings = SnapshotField(default=list)
    result_summary = models.CharField(_("result"), max_length=255, blank=True)
    source_file_id = RefField(null=True, db_index=False)
    result_file_id = RefField(null=True, db_index=False)
    files_expire_at = models.DateTimeField(_("files kept until"), null=True, db_index=True)
    error_code = models.CharField(_("last error code"), max_length=64, blank=True)
    error_message = models.TextField(_("last error"), blank=True)
    attempt_count = models.PositiveSmallIntegerField(_("attempts"), default=0)
    lane = models.CharField(max_length=16, default=Lane.SHORT.value)
    next_retry_at = models.DateTimeField(_("next attempt at"), null=True)
    started_at = models.DateTimeField(_("started at"), null=True)
    finished_at = models.DateTimeField(_("finished at"), null=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.QUEUED)

    scope = Scope("system", author="requested_by_id", merchant="merchant_id")
    working_status = Status.RUNNING
    lock_rank = Rank.INFRASTRUCTURE
    secret_fields = ("arguments", "findings", "language", "lane", "source_file_id", "result_file_id", "merchant_id")

    class Meta:
        db_table = "eb_farm_async_operation"
        verbose_name = _("background operation")
        verbose_name_plural = _("background operations")
        default_permissions = ("view",)
        permissions = [
            ("export_lists", _("Export lists")),
            ("verify_books", _("Check the books")),
            ("recalculate_summaries", _("Recalculate summaries")),
        ]
        constraints = [
            models.CheckConstraint(
                name="operation_progress", condition=Q(progress_done=F("success_count") + F("failure_count"))
            )
        ]
        indexes = [
            models.Index(fields=["status", "next_retry_at", "id"], name="idx_operation_due"),
            models.Index(fields=["operation_type", "id"], name="idx_operation_type"),
        ]

    def __str__(self) -> str:
        return self.operation_no

    @property
    def is_finished(self) -> bool:
        return self.status not in self.UNFINISHED

    def awaits_confirmation(self, preview_type: str) -> bool:
        previewed = (self.operation_type, self.status) == (preview_type, self.Status.SUCCEEDED)
        return previewed and bool(self.files_expire_at) and not self.target_id


class ColumnChoice(Record):
    """What one person said that a title means in their files of one kind. Without a column, it is not imported."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    model_label = models.CharField(max_length=100)
    title = KeyField(max_length=100)
    column = models.CharField(max_length=64, blank=True)

    class Meta:
        verbose_name = _("column choice")
        verbose_name_plural = _("column choices")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "model_label", "title"], name="uk_column_choice")]

    def __str__(self) -> str:
        return self.title
