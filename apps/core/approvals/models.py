from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.scopes.domains import Domain
from apps.core.scopes.grants import whole_domains
from apps.core.types.fields import KeyField, NumberField, SnapshotField, StatusField

REVIEW = "core.review_approval"


def _to_review(user: Any) -> Q | None:
    return Q(domain__in=whole_domains(user)) if user.has_perm(REVIEW) else None


class Approval(Versioned):
    """A command that one person may not run alone. Nothing of it is done until a second person confirms it."""

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        SUCCEEDED = "succeeded", _("Confirmed")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    approval_no = NumberField(_("request no."), prefix="RQ")
    operation_code = models.CharField(_("operation"), max_length=64)
    target_type = models.CharField(_("target type"), max_length=64, blank=True)
    target_id = models.BigIntegerField(_("target id"), null=True)
    inputs = SnapshotField()
    # Why it needs a second person, as `wording.concern` keeps it. It is done only while these still hold.
    concerns = SnapshotField(default=list)
    domain = models.CharField(_("business domain"), max_length=32, choices=Domain)
    reason = models.TextField(_("reason"), blank=True)
    request_id = KeyField(_("request key"), max_length=128, blank=True)
    # Set while it waits: a record has one request for each operation at a time.
    live_key = KeyField(max_length=64, null=True, unique=True, editable=False)
    requested_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("requested by")
    )
    reviewed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by")
    )
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW, db_index=True)

    confirm = Transition([Status.PENDING_REVIEW], Status.SUCCEEDED)
    reject = Transition([Status.PENDING_REVIEW], Status.REJECTED)
    cancel = Transition([Status.PENDING_REVIEW], Status.CANCELLED)

    scope = Scope(author="requested_by").and_those(_to_review)
    lock_rank = Rank.INFRASTRUCTURE
    frozen_fields = ("operation_code", "target_type", "target_id", "inputs", "concerns", "requested_by_id")
    secret_fields = ("inputs", "concerns", "live_key")

    class Meta:
        verbose_name = _("request for a second person")
        verbose_name_plural = _("requests for a second person")
        default_permissions = ("view",)
        permissions = [("review_approval", _("Confirm what one person may not do alone"))]
        indexes = [models.Index(fields=["target_type", "target_id"], name="idx_approval_target")]

    def __str__(self) -> str:
        return self.approval_no

    @classmethod
    def waiting_on_any(cls, model: type[models.Model]) -> models.QuerySet["Approval"]:
        return cls.objects.filter(target_type=model._meta.label_lower, status=cls.Status.PENDING_REVIEW)

    @classmethod
    def waiting_on(cls, row: models.Model) -> models.QuerySet["Approval"]:
        return cls.waiting_on_any(row.__class__).filter(target_id=row.pk)

    @property
    def target(self) -> Any:
        if self.target_id is None:
            return None
        return apps.get_model(self.target_type)._base_manager.filter(pk=self.target_id).first()

    @property
    def sentences(self) -> list[str]:
        """In the reader's language."""
        return [gettext(concern["text"]) % concern["values"] for concern in self.concerns]
