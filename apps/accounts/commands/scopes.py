from datetime import datetime

from django.db import models
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from apps.accounts.forms import GrantScopeForm
from apps.accounts.models import AdminScope, User
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.history.audit import audited_values, write_audit
from apps.core.platform import Platform
from apps.core.scopes import grants


def _next_set_version(user: User) -> int:
    """The caller holds the account's lock, which also covers a first grant."""
    return (user.scopes.aggregate(last=Max("scope_set_version"))["last"] or 0) + 1


def save_scope(
    ctx: Context,
    user: User,
    domain: str,
    root: models.Model | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
) -> AdminScope:
    """Write a scope row and its grant. Without `root` it covers the whole platform."""
    valid_from = valid_from or ctx.now
    if user.kind != User.Kind.PLATFORM:
        raise errors.invalid(_("Only platform staff can have these scopes."))
    if valid_to and valid_to <= valid_from:
        raise errors.invalid(_("The end must be after the start."))
    if root is None and ctx.actor and not ctx.actor.has_perm("accounts.grant_platform_scope"):
        raise errors.forbidden()
    scope_type = next(name for name, model in grants.ROOTS.items() if model is type(root)) if root else grants.ALL
    key = {"admin": user, "domain_code": domain, "scope_type": scope_type, "scope_object_id": root.pk if root else 0}
    scope = next(iter(ctx.lock(AdminScope.objects.filter(**key))), None) or AdminScope(**key, created_by=ctx.actor)
    before = audited_values(scope) if scope.pk else {}
    scope.valid_from, scope.valid_to, scope.updated_by = valid_from, valid_to, ctx.actor
    scope.scope_object_name = str(root or "")[:200]
    scope.scope_set_version = _next_set_version(user)
    scope.renew(ctx) if scope.pk else scope.save()
    grants.grant(user, domain, root or Platform.load(), valid_from, valid_to)
    write_audit(ctx, scope, before, audited_values(scope))
    return scope


@command(
    "SCOPE_GRANT",
    label=_("Grant a scope"),
    perm="accounts.grant_scope",
    form=GrantScopeForm,
    when=lambda user: user.is_staff and not user.is_superuser,
    domain="system",
)
def grant_scope(
    ctx: Context,
    user: User,
    *,
    domain: str,
    root: models.Model | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
) -> AdminScope:
    return save_scope(ctx, user, domain, root, valid_from, valid_to)


@command(
    "SCOPE_REVOKE",
    label=_("Revoke"),
    perm="accounts.grant_scope",
    form=ReasonForm,
    states=AdminScope.disable.sources,
    parents=("admin",),
    danger=True,
)
def revoke_scope(ctx: Context, scope: AdminScope, *, reason: str) -> None:
    scope.updated_by, scope.scope_set_version = ctx.actor, _next_set_version(scope.admin)
    scope.disable(ctx)
    model = grants.ROOTS[scope.scope_type]
    grants.revoke(scope.admin, scope.domain_code, model._default_manager.get(pk=scope.scope_object_id or 1))
