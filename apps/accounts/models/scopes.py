from typing import Any

from django.db import models
from django.db.models import F, Q
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models.people import User
from apps.core.records import Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.scopes.domains import Domain
from apps.core.scopes.grants import ALL, SCOPE_ROOTS
from apps.core.types.fields import StatusField


def scope_types() -> list[tuple[str, Any]]:
    whole = gettext("Whole platform")
    return [(name, whole if name == ALL else capfirst(model._meta.verbose_name)) for name, model in SCOPE_ROOTS.items()]


def domains() -> list[tuple[str, Any]]:
    return Domain.choices


class Granted(Versioned):
    """Something that a person may do on one object, or on the whole platform, for a period. A grant mirrors it."""

    class Status(models.TextChoices):
        ENABLED = "enabled", _("Enabled")
        DISABLED = "disabled", _("Disabled")

    scope_type = models.CharField(_("scope type"), max_length=32, choices=scope_types)
    scope_object_id = models.PositiveBigIntegerField(_("scope object id"), default=0)
    scope_object_name = models.CharField(_("scope object"), max_length=200, blank=True)
    valid_from = models.DateTimeField(_("valid from"))
    valid_to = models.DateTimeField(_("valid until"), null=True, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("created by"))
    status = StatusField(choices=Status, default=Status.ENABLED)

    renew = Transition([Status.ENABLED, Status.DISABLED], Status.ENABLED)
    disable = Transition([Status.ENABLED], Status.DISABLED)

    scope = Scope("system")

    class Meta:
        abstract = True

    @staticmethod
    def columns_for(root: models.Model | None) -> dict[str, Any]:
        scope_type = next(name for name, model in SCOPE_ROOTS.items() if model is type(root)) if root else ALL
        return {"scope_type": scope_type, "scope_object_id": root.pk if root else 0}

    @property
    def root(self) -> models.Model | None:
        """None stands for the whole platform."""
        return (
            None
            if self.scope_type == ALL
            else SCOPE_ROOTS[self.scope_type]._default_manager.get(pk=self.scope_object_id)
        )

    @property
    def extent(self) -> str:
        return self.scope_object_name or self.get_scope_type_display()


class AdminScope(Granted):
    """On which objects a member of the platform's staff may use their roles."""

    admin = models.ForeignKey(User, models.PROTECT, related_name="scopes", verbose_name=_("account"))
    domain_code = models.CharField(_("business domain"), max_length=32, choices=domains)
    scope_set_version = models.PositiveIntegerField(_("scope set version"), default=1)
    updated_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("updated by"))

    class Meta:
        db_table = "eb_farm_admin_scope"
        verbose_name = _("staff scope")
        verbose_name_plural = _("staff scopes")
        default_permissions = ("view",)
        permissions = [
            ("grant_scope", _("Grant and revoke scopes")),
            ("grant_platform_scope", _("Grant platform-wide scopes")),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["admin", "domain_code", "scope_type", "scope_object_id"], name="uk_admin_domain_scope"
            ),
            models.CheckConstraint(
                name="admin_scope_window", condition=Q(valid_to__isnull=True) | Q(valid_to__gt=F("valid_from"))
            ),
        ]
        indexes = [
            models.Index(
                fields=["admin", "domain_code", "status", "valid_from", "valid_to"], name="idx_admin_scope_valid"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_domain_code_display()} · {self.extent}"

    @property
    def gives(self) -> tuple[str, ...]:
        return (self.domain_code,)
