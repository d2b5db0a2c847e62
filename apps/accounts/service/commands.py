from datetime import datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import require_grantable
from apps.accounts.forms import GrantScopeForm
from apps.accounts.models import ServiceProfile, ServiceScope, User
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.defaults import BusinessDefaults
from apps.core.history.audit import audited_values, write_audit
from apps.core.scopes import grants
from apps.core.scopes.duties import DUTIES, Duty, grant_name

GRANT = "accounts.grant_scope"
Workspace = ServiceProfile.Workspace


class DutyForm(GrantScopeForm):
    field_order = ("duty_code",)

    domain = None  # type: ignore[assignment]
    duty_code = like(ServiceScope, "duty_code")

    def prepare(self) -> None:
        super().prepare()
        if self.target.merchant_id:
            choice: Any = self.fields["duty_code"]
            choice.choices = [(code, duty.label) for code, duty in DUTIES.items() if duty.for_merchants]
            for name in ("whole_platform", *grants.SCOPE_ROOTS):
                self.fields.pop(name, None)

    def clean(self) -> None:
        """A merchant's staff are not asked where: it is their merchant."""
        if not self.target.merchant_id:
            super().clean()


class WorkspacesForm(CommandForm):
    prefill = True

    farm_enabled = like(ServiceProfile, "farm_enabled")
    mobile_enabled = like(ServiceProfile, "mobile_enabled")
    default_workspace = like(ServiceProfile, "default_workspace")


def _note_change(ctx: Context, profile: ServiceProfile) -> None:
    profile.scope_version += 1
    profile.last_scope_change_at = ctx.now
    profile.store(ctx)


def _profile(ctx: Context, user: User) -> ServiceProfile:
    """The caller holds the account's lock."""
    found = ctx.lock(ServiceProfile.objects.filter(service=user))
    return found[0] if found else ServiceProfile.objects.create(service=user)


def _open_workspace(profile: ServiceProfile, duty: Duty) -> None:
    """The first duty of a workspace opens it. One that was closed after that stays closed."""
    alike = [code for code, other in DUTIES.items() if other.mobile == duty.mobile]
    if not ServiceScope.objects.filter(service=profile.service_id, duty_code__in=alike).exists():
        setattr(profile, "mobile_enabled" if duty.mobile else "farm_enabled", True)
        profile.default_workspace = profile.workspaces[0]


def _require_fitting(user: User, duty: Duty, root: models.Model | None) -> None:
    if root and not set(duty.domains) & set(root.scope.domains):  # type: ignore[attr-defined]
        raise errors.invalid(_("This duty has nothing to do at %(place)s.") % {"place": root})
    if user.merchant and not (duty.for_merchants and root == user.merchant):
        message = _("This account belongs to %(merchant)s. It can do only that merchant's customer service.")
        raise errors.invalid(message % {"merchant": user.merchant})


def save_duty(
    ctx: Context, user: User, duty_code: str, root: models.Model | None, valid_from: datetime, valid_to: datetime | None
) -> ServiceScope:
    """Write a duty and its grant, under the account's lock."""
    _require_fitting(user, DUTIES[duty_code], root)
    profile = _profile(ctx, user)
    _open_workspace(profile, DUTIES[duty_code])
    _note_change(ctx, profile)
    key = {"service": user, "duty_code": duty_code, **ServiceScope.columns_for(root)}
    scope = next(iter(ctx.lock(ServiceScope.objects.filter(**key))), None) or ServiceScope(
        **key, created_by=ctx.actor, created_by_type=ctx.operator["operator_type"]
    )
    before = audited_values(scope) if scope.pk else {}
    if scope.pk and scope.status == ServiceScope.Status.ENABLED:
        require_grantable(ctx, user, scope)
    scope.valid_from, scope.valid_to, scope.revoke_reason = valid_from, valid_to, ""
    require_grantable(ctx, user, scope)
    scope.merchant_id, scope.scope_object_name = user.merchant_id, str(root or "")[:200]
    scope.renew(ctx) if scope.pk else scope.save()
    grants.grant(user, grant_name(duty_code), root or BusinessDefaults.load(), valid_from, valid_to)
    write_audit(ctx, scope, before, audited_values(scope))
    return scope


def end_duty(ctx: Context, scope: ServiceScope, reason: str) -> None:
    """The caller has locked the duty and its account."""
    require_grantable(ctx, scope.service, scope)
    scope.revoke_reason = reason
    scope.disable(ctx)
    _note_change(ctx, _profile(ctx, scope.service))
    grants.revoke(scope.service, grant_name(scope.duty_code), scope.root or BusinessDefaults.load())


@command(
    "SERVICE_DUTY_GRANT",
    label=_("Give a duty"),
    perm=GRANT,
    form=DutyForm,
    hint=_("The duty says what they may do, and the object where. For the PDA, choose warehouse work and a warehouse."),
    when=lambda user: user.is_service,
    domain="system",
)
def grant_duty(
    ctx: Context,
    user: User,
    *,
    duty_code: str,
    root: models.Model | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
) -> ServiceScope:
    return save_duty(ctx, user, duty_code, root or user.merchant, valid_from or ctx.now, valid_to)


@command(
    "SERVICE_DUTY_REVOKE",
    label=_("Revoke"),
    perm=GRANT,
    form=ReasonForm,
    states=ServiceScope.disable.sources,
    parents=("service",),
    danger=True,
)
def revoke_duty(ctx: Context, scope: ServiceScope, *, reason: str) -> None:
    end_duty(ctx, scope, reason)


@command(
    "SERVICE_WORKSPACES",
    label=_("Choose workspaces"),
    perm=GRANT,
    form=WorkspacesForm,
    hint=_("Customer service and inspections are done at the desk. Duties in a closed workspace give no access."),
    parents=("service",),
)
def choose_workspaces(
    ctx: Context, profile: ServiceProfile, *, farm_enabled: bool, mobile_enabled: bool, default_workspace: str
) -> None:
    profile.farm_enabled, profile.mobile_enabled = farm_enabled, mobile_enabled
    if default_workspace not in (profile.workspaces or Workspace.values):
        raise errors.invalid(_("They can start only in a workspace that they may use."))
    profile.default_workspace = default_workspace
    _note_change(ctx, profile)
