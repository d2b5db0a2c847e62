from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Journal, Record
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, RefField, SnapshotField

# In an audit entry's `after_snapshot`. It has no column, since an upgrade writes entries before it runs its scripts.
BY_API_KEY = "by_api_key"


class Operator(models.TextChoices):
    SYSTEM = "system", _("System")
    BUYER = "buyer", _("Buyer")
    PLATFORM = "platform", _("Platform staff")
    MERCHANT = "merchant", _("Merchant staff")
    SERVICE = "service", _("Service staff")


class IdempotencyRecord(Record):
    """A request that succeeded. A refused one rolls its record back, so its key can be tried again."""

    class Status(models.TextChoices):
        PROCESSING = "processing", _("Processing")
        SUCCEEDED = "succeeded", _("Succeeded")

    operation_code = KeyField(_("operation"), max_length=64)
    actor_type = models.CharField(_("operator type"), max_length=16, choices=Operator)
    actor_id = RefField(_("operator"), to="accounts.User")
    request_id = KeyField(_("request key"), max_length=128)
    request_hash = KeyField(_("request hash"), max_length=64)
    response_status = models.PositiveSmallIntegerField(_("response status"), null=True)
    response_snapshot = SnapshotField(_("response"), null=True)
    target_type = models.CharField(_("target type"), max_length=64, blank=True)
    target_id = models.BigIntegerField(_("target id"), null=True)
    result_type = models.CharField(_("result type"), max_length=64, blank=True)
    result_id = models.BigIntegerField(_("result id"), null=True)
    locked_until = models.DateTimeField(_("lease ends at"), null=True)
    expired_at = models.DateTimeField(_("kept until"))
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.PROCESSING)

    scope = Scope("system")
    # A response can hold a buyer's address.
    secret_fields = ("response_snapshot",)
    unused_fields = ("locked_until",)

    class Meta:
        db_table = "eb_farm_idempotency_record"
        verbose_name = _("idempotency record")
        verbose_name_plural = _("idempotency records")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["operation_code", "actor_type", "actor_id", "request_id"], name="uk_idempotency_request"
            )
        ]
        indexes = [models.Index(fields=["operation_code", "expired_at"], name="idx_idempotency_expiry")]

    def __str__(self) -> str:
        return self.request_id


class OperatorJournal(Journal):
    operator_type = models.CharField(_("operator type"), max_length=16, choices=Operator)
    operator_id = RefField(_("operator"), to="accounts.User", null=True)
    occurred_at = models.DateTimeField(_("occurred at"))

    scope = Scope("system")

    class Meta:
        abstract = True


class AuditLog(OperatorJournal):
    action_code = models.CharField(_("operation"), max_length=64)
    target_type = models.CharField(_("target type"), max_length=64, blank=True)
    target_id = models.BigIntegerField(_("target id"), null=True)
    before_snapshot = SnapshotField(_("before"))
    after_snapshot = SnapshotField(_("after"))
    reason = models.TextField(_("reason"), blank=True)
    request_id = models.CharField(_("request key"), max_length=128, blank=True)
    trace_id = models.CharField(_("trace id"), max_length=32)
    ip = models.CharField(_("IP address"), max_length=45, blank=True)
    user_agent = models.CharField(_("client"), max_length=255, blank=True)

    class Meta:
        db_table = "eb_farm_audit_log"
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["target_type", "target_id"], name="idx_audit_target")]

    def __str__(self) -> str:
        return f"#{self.pk}"

    @property
    def api_key(self) -> str:
        """The key through which the operator acted, if any."""
        return str(self.after_snapshot.get(BY_API_KEY, ""))


class StateTransition(OperatorJournal):
    aggregate_type = models.CharField(_("target type"), max_length=64)
    aggregate_id = models.BigIntegerField(_("target id"))
    from_status = models.CharField(_("from status"), max_length=32)
    to_status = models.CharField(_("to status"), max_length=32)
    event_code = models.CharField(_("event"), max_length=64)
    operation_code = models.CharField(_("operation"), max_length=64)
    aggregate_version = models.PositiveIntegerField(_("version"))
    idempotency_key = KeyField(_("result key"), max_length=128)
    reason_code = models.CharField(_("reason code"), max_length=32, blank=True)
    reason_snapshot = models.TextField(_("reason"), blank=True)

    unused_fields = ("reason_code",)

    class Meta:
        db_table = "eb_farm_state_transition"
        verbose_name = _("state transition")
        verbose_name_plural = _("state transitions")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["aggregate_type", "aggregate_id", "idempotency_key"], name="uk_transition")
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"
