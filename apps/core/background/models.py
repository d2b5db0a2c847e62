import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.background.leases import Leased
from apps.core.records import Rank, Record
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, SnapshotField

# The lane of a job that has only one.
MAIN_LANE = "all"


def new_event_id() -> str:
    return uuid.uuid4().hex


class Retried(Record):
    retry_count = models.PositiveIntegerField(_("retries"), default=0)
    next_retry_at = models.DateTimeField(_("next attempt at"), null=True)
    last_error = models.TextField(_("last error"), blank=True)

    scope = Scope("system")
    lock_rank = Rank.INFRASTRUCTURE

    class Meta:
        abstract = True


class OutboxEvent(Retried, Leased):
    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        DELIVERING = "delivering", _("Delivering")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")
        VOID = "void", _("Void")

    event_id = KeyField(_("event id"), max_length=32, unique=True, default=new_event_id)
    event_type = models.CharField(_("event"), max_length=64)
    event_version = models.PositiveSmallIntegerField(_("event version"), default=1)
    aggregate_type = models.CharField(_("target type"), max_length=64)
    aggregate_id = models.BigIntegerField(_("target id"))
    trace_id = models.CharField(_("trace id"), max_length=32)
    source = models.CharField(_("source"), max_length=16)
    payload = SnapshotField(_("payload"))
    occurred_at = models.DateTimeField(_("occurred at"))
    published_at = models.DateTimeField(_("delivered at"), null=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.PENDING)

    working_status = Status.DELIVERING

    class Meta:
        db_table = "eb_farm_domain_outbox"
        verbose_name = _("outbox event")
        verbose_name_plural = _("outbox events")
        default_permissions = ("view",)
        permissions = [("retry_outboxevent", _("Retry or void failed events"))]
        indexes = [models.Index(fields=["status", "next_retry_at", "id"], name="idx_outbox_due")]

    def __str__(self) -> str:
        return f"{self.event_type} #{self.pk}"


class ConsumeLog(Retried):
    class Status(models.TextChoices):
        PROCESSING = "processing", _("Processing")
        SUCCEEDED = "succeeded", _("Succeeded")
        RETRY_PENDING = "retry_pending", _("Waiting for a retry")
        FAILED = "failed", _("Failed")
        IGNORED = "ignored", _("Ignored")

    event_id = KeyField(_("event id"), max_length=32)
    consumer_name = KeyField(_("consumer"), max_length=64)
    event_type = models.CharField(_("event"), max_length=64)
    event_version = models.PositiveSmallIntegerField(_("event version"))
    started_at = models.DateTimeField(_("started at"))
    finished_at = models.DateTimeField(_("finished at"), null=True)
    duration_ms = models.PositiveIntegerField(_("duration (ms)"), default=0)
    result_business_key = models.CharField(_("result key"), max_length=128, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.PROCESSING)

    class Meta:
        db_table = "eb_farm_event_consume_log"
        verbose_name = _("event delivery")
        verbose_name_plural = _("event deliveries")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["event_id", "consumer_name"], name="uk_event_consumer")]
        indexes = [models.Index(fields=["status"])]

    def __str__(self) -> str:
        return f"{self.consumer_name} #{self.pk}"


class JobRun(Retried, Leased):
    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        SUCCEEDED = "succeeded", _("Succeeded")
        PARTLY_FAILED = "partly_failed", _("Partly failed")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    job_name = KeyField(_("job"), max_length=64)
    run_key = KeyField(_("run key"), max_length=64)
    # The job's name, with any further lane, while it runs, else null: one run at a time, without a conditional index.
    running_job = KeyField(_("running job"), max_length=64, null=True, unique=True)
    scheduled_for = models.DateTimeField(_("scheduled for"))
    timezone = models.CharField(_("time zone"), max_length=64)
    # Its lane.
    shard_key = models.CharField(_("shard"), max_length=32, default=MAIN_LANE)
    selector_snapshot = SnapshotField(_("selection"))
    cursor_value = models.BigIntegerField(_("cursor"), default=0)
    timeout_at = models.DateTimeField(_("stops at"))
    scanned_count = models.PositiveIntegerField(_("scanned"), default=0)
    success_count = models.PositiveIntegerField(_("succeeded"), default=0)
    failed_count = models.PositiveIntegerField(_("failed"), default=0)
    started_at = models.DateTimeField(_("started at"))
    finished_at = models.DateTimeField(_("finished at"), null=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.RUNNING)

    working_status = Status.RUNNING
    unused_fields = ("shard_key",)

    class Meta:
        db_table = "eb_farm_job_run"
        verbose_name = _("job run")
        verbose_name_plural = _("job runs")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["job_name", "run_key"], name="uk_job_run")]
        indexes = [
            models.Index(fields=["status", "lease_until", "id"], name="idx_job_lease"),
            models.Index(fields=["status", "next_retry_at"], name="idx_job_unsettled"),
            models.Index(fields=["job_name", "id"], name="idx_job_last"),
            models.Index(fields=["finished_at"], name="idx_job_finished"),
        ]

    def __str__(self) -> str:
        return f"{self.job_name} #{self.pk}"


class Mark(Record):
    """A row that may have work for a job. Its topic says of which table, and for which jobs."""

    topic = KeyField(max_length=32)
    target_id = models.BigIntegerField()
    # Jobs pass over it until then.
    due_at = models.DateTimeField()
    check_at = models.DateTimeField(db_index=True)

    lock_rank = Rank.INFRASTRUCTURE

    class Meta:
        verbose_name = _("mark for a job")
        verbose_name_plural = _("marks for jobs")
        default_permissions = ()
        indexes = [models.Index(fields=["topic", "due_at", "target_id"], name="idx_mark_due")]

    def __str__(self) -> str:
        return f"{self.topic} #{self.target_id}"
