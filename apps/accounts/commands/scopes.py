from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import GRANT, Authority
from apps.accounts.granting import GrantScopeForm, nothing_to_grant
from apps.accounts.models import AdminScope, User
from apps.accounts.scope_editor import ScopeSetForm, WantedScope, beyond_their_reach, set_version
from apps.accounts.scope_kinds import domain_kinds, require_working
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.defaults import BusinessDefaults
from apps.core.history.audit import audited_values, write_audit
from apps.core.scopes import grants
from apps.core.scopes.domains import Domain

KEY = ("domain_code", "scope_type", "scope_object_id")


def _key(domain: str, root: models.Model | None) -> tuple[Any, ...]:
    return domain, *AdminScope.columns_for(root).values()


def save_scope(
    ctx: Context,
    user: User,
    domain: str,
    root: models.Model | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
    version: int | None = None,
) -> AdminScope:
    """Write a scope row and its grant, under the account's lock. Without `root` it covers the whole platform."""
    valid_from = valid_from or ctx.now
    if user.kind != User.Kind.PLATFORM:
        raise errors.invalid(_("Only platform staff can have these scopes."))
    key = {"admin": user, "domain_code": domain, **AdminScope.columns_for(root)}
    scope = next(iter(ctx.lock(AdminScope.objects.filter(**key))), None) or AdminScope(**key, created_by=ctx.actor)
    before = audited_values(scope) if scope.pk else {}
    authority = Authority.of(ctx)
    if scope.pk and scope.status == AdminScope.Status.ENABLED:
        authority.require_grantable(scope)
    else:
        require_working(Domain(domain).label, domain_kinds(domain), root)
    scope.valid_from, scope.valid_to, scope.updated_by = valid_from, valid_to, ctx.actor
    authority.require_grantable(scope)
    scope.scope_object_name = str(root or "")[:200]
    scope.scope_set_version = version or set_version(user) + 1
    scope.renew(ctx) if scope.pk else scope.save()
    grants.grant(user, domain, root or BusinessDefaults.load(), valid_from, valid_to)
    write_audit(ctx, scope, before, audited_values(scope))
    return scope


def _revoke(ctx: Context, scope: AdminScope, version: int) -> None:
    Authority.of(ctx).require_grantable(scope)
    scope.updated_by, scope.scope_set_version = ctx.actor, version
    scope.disable(ctx)
    grants.revoke(scope.admin, scope.domain_code, scope.root or BusinessDefaults.load())


def _takes_scopes(user: User) -> bool:
    return user.is_staff and not user.is_superuser


@command(
    "SCOPE_GRANT",
    label=_("Grant a scope"),
    perm=GRANT,
    form=GrantScopeForm,
    when=_takes_scopes,
    hidden_from=nothing_to_grant,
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
    perm=GRANT,
    form=ReasonForm,
    states=AdminScope.disable.sources,
    hidden_from=beyond_their_reach,
    parents=("admin",),
    danger=True,
)
def revoke_scope(ctx: Context, scope: AdminScope, *, reason: str) -> None:
    _revoke(ctx, scope, set_version(scope.admin) + 1)


@command(
    "SCOPE_SAVE_SET",
    label=_("Edit scopes"),
    perm=GRANT,
    form=ScopeSetForm,
    hint=_("This saves all their scopes at once. A scope that is not kept is revoked."),
    when=_takes_scopes,
    hidden_from=nothing_to_grant,
    domain="system",
)
def save_scope_set(
    ctx: Context, user: User, *, scopes: Sequence[WantedScope], seen_set_version: int, reason: str
) -> None:
    """The account's lock also covers someone who has no scope row to lock yet."""
    rows = ctx.lock(AdminScope.objects.filter(admin=user))
    if set_version(user) != seen_set_version:
        message = _("Someone changed this person's scopes after you opened the page. Open it again.")
        raise errors.BusinessError("VERSION_CONFLICT", message)
    wanted = {_key(scope.domain, scope.root): scope for scope in scopes}
    if len(wanted) < len(scopes):
        raise errors.invalid(_("The same scope is there twice. To change its period, edit the one that they hold."))
    version = seen_set_version + 1
    for row in rows:
        if row.status == AdminScope.Status.ENABLED:
            key = attrgetter(*KEY)(row)
            if key not in wanted:
                before = audited_values(row)
                _revoke(ctx, row, version)
                write_audit(ctx, row, before, audited_values(row))
            elif (wanted[key].valid_from, wanted[key].valid_to) == (row.valid_from, row.valid_to):
                del wanted[key]
                row.scope_set_version = version
                row.store(ctx)
    for scope in wanted.values():
        save_scope(ctx, user, scope.domain, scope.root, scope.valid_from, scope.valid_to, version)
