from datetime import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import GRANT, Authority, refused_by
from apps.accounts.granting import DutyForm, nothing_to_grant
from apps.accounts.models import ServiceProfile, ServiceScope, User
from apps.accounts.scope_kinds import duty_kinds, require_working
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.defaults import BusinessDefaults
from apps.core.history.audit import audited_values, write_audit
from apps.core.scopes import grants
from apps.core.scopes.duties import DUTIES, Duty, grant_name

Workspace = ServiceProfile.Workspace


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
    if not user.is_service:
        raise errors.invalid(_("Only service staff can have duties."))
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
    authority = Authority.of(ctx)
    if scope.pk and scope.status == ServiceScope.Status.ENABLED:
        authority.require_grantable(scope)
    else:
        require_working(DUTIES[duty_code].label, duty_kinds(duty_code), root)
    scope.valid_from, scope.valid_to, scope.revoke_reason = valid_from, valid_to, ""
    authority.require_grantable(scope)
    scope.merchant_id, scope.scope_object_name = user.merchant_id, str(root or "")[:200]
    scope.renew(ctx) if scope.pk else scope.save()
    grants.grant(user, grant_name(duty_code), root or BusinessDefaults.load(), valid_from, valid_to)
    write_audit(ctx, scope, before, audited_values(scope))
    return scope


def end_duty(ctx: Context, scope: ServiceScope, reason: str) -> None:
    """The caller has locked the duty and its account."""
    Authority.of(ctx).require_grantable(scope)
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
    hidden_from=nothing_to_grant,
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
    hidden_from=refused_by(Authority.require_grantable),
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
