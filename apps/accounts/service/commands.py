from datetime import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import require_grantable
from apps.accounts.forms import GrantScopeForm
from apps.accounts.models import ServiceProfile, ServiceScope, User
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.history.audit import audited_values, write_audit
from apps.core.platform import Platform
from apps.core.scopes import grants
from apps.core.scopes.duties import DUTIES, grant_name
from apps.core.scopes.models import Domain

GRANT = "accounts.grant_scope"
Workspace = ServiceProfile.Workspace


class DutyForm(GrantScopeForm):
    field_order = ("duty_code",)

    domain = None  # type: ignore[assignment]
    duty_code = like(ServiceScope, "duty_code")


class WorkspacesForm(CommandForm):
    prefill = True

    farm_enabled = like(ServiceProfile, "farm_enabled")
    mobile_enabled = like(ServiceProfile, "mobile_enabled")
    default_workspace = like(ServiceProfile, "default_workspace")


def _note_change(ctx: Context, profile: ServiceProfile) -> None:
    profile.scope_version += 1
    profile.last_scope_change_at = ctx.now
    profile.store(ctx)


def _profile(ctx: Context, user: User, duty_code: str) -> ServiceProfile:
    """The caller holds the account's lock. A new profile opens the workspaces that its first duty needs."""
    duty = DUTIES[duty_code]
    farm = Domain.AGRICULTURE in duty.domains
    start = Workspace.FARM_WORK if duty.mobile else Workspace.FARM_DESK if farm else Workspace.CHAT
    return next(iter(ctx.lock(ServiceProfile.objects.filter(service=user))), None) or ServiceProfile.objects.create(
        service=user, farm_enabled=farm, mobile_enabled=duty.mobile, default_workspace=start
    )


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
    valid_from = valid_from or ctx.now
    if root and not set(DUTIES[duty_code].domains) & set(root.scope.domains):  # type: ignore[attr-defined]
        raise errors.invalid(_("This duty has nothing to do at %(place)s.") % {"place": root})
    _note_change(ctx, _profile(ctx, user, duty_code))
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
    grants.grant(user, grant_name(duty_code), root or Platform.load(), valid_from, valid_to)
    write_audit(ctx, scope, before, audited_values(scope))
    return scope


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
    require_grantable(ctx, scope.service, scope)
    scope.revoke_reason = reason
    scope.disable(ctx)
    _note_change(ctx, _profile(ctx, scope.service, scope.duty_code))
    grants.revoke(scope.service, grant_name(scope.duty_code), scope.root or Platform.load())


@command("SERVICE_WORKSPACES", label=_("Choose workspaces"), perm=GRANT, form=WorkspacesForm, parents=("service",))
def choose_workspaces(
    ctx: Context, profile: ServiceProfile, *, farm_enabled: bool, mobile_enabled: bool, default_workspace: str
) -> None:
    allowed: dict[str, bool] = {Workspace.FARM_DESK: farm_enabled, Workspace.FARM_WORK: mobile_enabled}
    if not allowed.get(default_workspace, True):
        raise errors.invalid(_("They can start only in a workspace that they may use."))
    profile.farm_enabled, profile.mobile_enabled = farm_enabled, mobile_enabled
    profile.default_workspace = default_workspace
    _note_change(ctx, profile)
