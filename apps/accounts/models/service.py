from typing import Any

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models.people import Merchant, User, scope_types
from apps.core.history.models import Operator
from apps.core.records import Step, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.scopes.duties import DUTIES
from apps.core.types.fields import StatusField


def duties() -> list[tuple[str, Any]]:
    return [(code, duty.label) for code, duty in DUTIES.items()]


class ServiceProfile(Versioned):
    """Which workspaces a member of the service staff may enter. Their first duty creates it."""

    class Workspace(models.TextChoices):
        CHAT = "chat", _("Customer service")
        FARM_DESK = "farm_desk", _("Farm desk")
        FARM_WORK = "farm_work", _("Phone and PDA")

    service = models.OneToOneField(User, models.PROTECT, related_name="service_profile", verbose_name=_("account"))
    farm_enabled = models.BooleanField(_("may use the farm desk"), default=False)
    mobile_enabled = models.BooleanField(_("may use a phone or PDA"), default=False)
    default_workspace = models.CharField(_("starts in"), max_length=20, choices=Workspace, default=Workspace.CHAT)
    scope_version = models.PositiveIntegerField(_("scope set version"), default=0)
    last_scope_change_at = models.DateTimeField(_("scopes last changed at"), null=True)

    scope = Scope("system")

    class Meta:
        db_table = "eb_farm_service_profile"
        verbose_name = _("service profile")
        verbose_name_plural = _("service profiles")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return str(self.service)


class ServiceScope(Versioned):
    """One duty of a member of the service staff, and where they do it."""

    class Status(models.TextChoices):
        ENABLED = "enabled", _("Enabled")
        DISABLED = "disabled", _("Disabled")

    service = models.ForeignKey(User, models.PROTECT, related_name="duties", verbose_name=_("account"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, null=True, related_name="+", verbose_name=_("merchant"))
    duty_code = models.CharField(_("duty"), max_length=40, choices=duties)
    scope_type = models.CharField(_("scope type"), max_length=32, choices=scope_types)
    scope_object_id = models.PositiveBigIntegerField(_("scope object id"), default=0)
    scope_object_name = models.CharField(_("scope object"), max_length=200, blank=True)
    valid_from = models.DateTimeField(_("valid from"))
    valid_to = models.DateTimeField(_("valid until"), null=True, blank=True)
    status = StatusField(choices=Status, default=Status.ENABLED)
    created_by_type = models.CharField(_("operator type"), max_length=20, choices=Operator)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("created by"))
    revoke_reason = models.CharField(_("why it was revoked"), max_length=500, blank=True)

    renew = Step([Status.ENABLED, Status.DISABLED], Status.ENABLED)
    disable = Step([Status.ENABLED], Status.DISABLED)

    scope = Scope("system")

    class Meta:
        db_table = "eb_farm_service_scope"
        verbose_name = _("service duty")
        verbose_name_plural = _("service duties")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["service", "duty_code", "scope_type", "scope_object_id"], name="uk_service_duty_scope"
            ),
            models.CheckConstraint(
                name="service_scope_window", condition=Q(valid_to__isnull=True) | Q(valid_to__gt=F("valid_from"))
            ),
        ]
        indexes = [
            models.Index(fields=["service", "status", "valid_from", "valid_to"], name="idx_service_valid"),
            models.Index(fields=["scope_type", "scope_object_id", "status"], name="idx_scope_object"),
        ]

    def __str__(self) -> str:
        return f"{self.get_duty_code_display()} · {self.scope_object_name or self.get_scope_type_display()}"
