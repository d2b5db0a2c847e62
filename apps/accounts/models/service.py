from typing import Any

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models.people import Merchant, User
from apps.accounts.models.scopes import Granted
from apps.core.history.models import Operator
from apps.core.records import Versioned
from apps.core.scopes.declaration import Scope
from apps.core.scopes.duties import DUTIES


def duties() -> list[tuple[str, Any]]:
    return [(code, duty.label) for code, duty in DUTIES.items()]


class ServiceProfile(Versioned):
    """Which workspaces a member of the service staff may enter. Their first duty creates it."""

    class Workspace(models.TextChoices):
        FARM_DESK = "farm_desk", _("Service desk")
        FARM_WORK = "farm_work", pgettext_lazy("workspace", "Field work")

    service = models.OneToOneField(User, models.PROTECT, related_name="service_profile", verbose_name=_("account"))
    farm_enabled = models.BooleanField(_("may use the service desk"), default=False)
    mobile_enabled = models.BooleanField(_("may use a phone or PDA"), default=False)
    default_workspace = models.CharField(_("starts in"), max_length=20, choices=Workspace, default=Workspace.FARM_WORK)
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

    @property
    def workspaces(self) -> list[str]:
        """Those that they may enter, beginning with the one in which they start."""
        switches = {self.Workspace.FARM_DESK: self.farm_enabled, self.Workspace.FARM_WORK: self.mobile_enabled}
        return sorted((name.value for name, on in switches.items() if on), key=self.default_workspace.__ne__)


class ServiceScope(Granted):
    """One duty of a member of the service staff, and where they do it."""

    service = models.ForeignKey(User, models.PROTECT, related_name="duties", verbose_name=_("account"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, null=True, related_name="+", verbose_name=_("merchant"))
    duty_code = models.CharField(_("duty"), max_length=40, choices=duties)
    created_by_type = models.CharField(_("operator type"), max_length=20, choices=Operator)
    revoke_reason = models.CharField(_("why it was revoked"), max_length=500, blank=True)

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
        return f"{self.get_duty_code_display()} · {self.extent}"

    @property
    def gives(self) -> tuple[str, ...]:
        """The domains whose rows it shows."""
        return DUTIES[self.duty_code].domains

    @property
    def workspace(self) -> str:
        kinds = ServiceProfile.Workspace
        return kinds.FARM_WORK if DUTIES[self.duty_code].mobile else kinds.FARM_DESK
