from datetime import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from apps.accounts.models import User
from apps.core.records import Transition, Versioned
from apps.core.scopes.keys import ActingKey
from apps.core.types.fields import KeyField, StatusField
from apps.overseas.resources.models.locations import OverseasWarehouse

MANAGE_KEYS = "resources.manage_apikey"
READING = ("inventory.view_", "resources.view_")
# Nothing here reviews a colleague's work, overrides a rule or gives access.
WRITING = (
    "inventory.plan_inbound",
    "inventory.plan_outbound",
    "inventory.move_pallet",
    "inventory.rebind_overflow",
    "resources.manage_location",
)


class ApiKey(Versioned):
    """Lets a script act in its maker's name in one warehouse. The secret itself is never stored."""

    class Access(models.TextChoices):
        READ = "read", _("Read only")
        WRITE = "write", _("Read and write")

    class Status(models.TextChoices):
        ENABLED = "enabled", _("Enabled")
        REVOKED = "revoked", pgettext_lazy("API key", "Revoked")

    warehouse = models.ForeignKey(
        OverseasWarehouse, models.PROTECT, related_name="api_keys", verbose_name=_("warehouse")
    )
    name = models.CharField(_("name"), max_length=50, help_text=_("The system that will use it, such as “Order sync”."))
    access = models.CharField(_("what it may do"), max_length=8, choices=Access, default=Access.READ)
    beginning = models.CharField(_("begins with"), max_length=12)
    digest = KeyField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="api_keys", verbose_name=_("created by"))
    expires_at = models.DateTimeField(_("valid until"), null=True)
    last_used_at = models.DateTimeField(_("last used at"), null=True)
    last_used_ip = models.CharField(_("last used from"), max_length=45, blank=True)
    status = StatusField(choices=Status, default=Status.ENABLED)

    revoke = Transition([Status.ENABLED], Status.REVOKED)

    scope = OverseasWarehouse.scope.through("warehouse")
    frozen_fields = ("warehouse_id", "access", "digest", "created_by_id", "expires_at")
    secret_fields = ("digest",)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
        default_permissions = ("view",)
        permissions = [("manage_apikey", _("Make and revoke API keys"))]

    def __str__(self) -> str:
        return f"{self.name} ({self.beginning}…)"

    def obstacle(self, now: datetime) -> StrOrPromise:
        """Why it does not work now, if it does not."""
        if self.status == self.Status.REVOKED:
            return _("This API key was revoked.")
        if self.expires_at and self.expires_at <= now:
            return _("This API key has expired.")
        if not self.created_by.has_perm(MANAGE_KEYS, self.warehouse):
            return _("The maker of this API key no longer supervises its warehouse.")
        return ""

    def limits(self) -> ActingKey:
        permissions = READING + (WRITING if self.access == self.Access.WRITE else ())
        return ActingKey(self.pk, str(self), "overseas_warehouse", self.warehouse_id, permissions)
