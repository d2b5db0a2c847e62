from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Record
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import SnapshotField


class Upgrade(Record):
    """One attempt to bring the database into line with a release."""

    class Kind(models.TextChoices):
        INSTALL = "install", _("First installation")
        ONLINE = "online", _("Upgrade while the shop runs")
        OFFLINE = "offline", _("Upgrade in maintenance")
        ROLLBACK = "rollback", _("Return to an earlier release")

    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")

    release = models.CharField(_("release number"), max_length=32)
    kind = models.CharField(_("type"), max_length=16, choices=Kind)
    scripts = models.TextField(_("scripts, and how far each can be undone"), blank=True)
    executor = models.CharField(_("carried out by"), max_length=100)
    rollback_point = models.CharField(_("rollback point"), max_length=255, blank=True)
    # The codes of the switches that go back on once an upgrade has been verified.
    closed = SnapshotField(default=list)
    verify_summary = models.CharField(_("verification summary"), max_length=255, blank=True)
    findings = models.TextField(_("what was found"), blank=True)
    started_at = models.DateTimeField(_("started at"))
    finished_at = models.DateTimeField(_("finished at"), null=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.RUNNING)

    scope = Scope("system")
    frozen_fields = ("release", "kind", "scripts", "executor", "rollback_point", "started_at")
    secret_fields = ("closed",)

    class Meta:
        app_label = "console"
        verbose_name = _("upgrade record")
        verbose_name_plural = _("upgrade records")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.release} #{self.pk}"

    @classmethod
    def unverified(cls) -> "Upgrade | None":
        last = cls.objects.order_by("pk").last()
        return last if last and last.status != cls.Status.SUCCEEDED else None
