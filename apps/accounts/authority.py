from collections.abc import Iterable
from datetime import datetime

from django.contrib.auth.models import Permission
from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import AdminScope, ServiceScope, User
from apps.core import errors
from apps.core.commands import Context
from apps.core.scopes.domains import Domain
from apps.core.scopes.duties import DUTIES
from apps.core.scopes.filter import require_whole_domain, scoped


def require_authority(ctx: Context, user: User) -> None:
    """Nobody gains, through someone else's account, a permission or scope that they lack themselves."""
    actor = ctx.actor
    if actor is None or actor.is_superuser:
        return
    if actor.is_merchant_staff and not (user.is_merchant_staff and user.merchant_id == actor.merchant_id):
        raise errors.forbidden()
    if user.is_buyer:
        return
    # From the tables: a disabled account reports no permissions.
    held = Permission.objects.filter(Q(group__user=user) | Q(user=user)).values_list(
        "content_type__app_label", "codename"
    )
    needed = ["accounts.manage_staff", *map(".".join, held)]
    if user.is_superuser or not actor.has_perms(needed):
        raise errors.forbidden()
    if actor.is_merchant_staff:  # Colleagues all have the same scope.
        return
    for domain in Domain.values if user.is_service else [Domain.SYSTEM]:
        require_whole_domain(actor, domain)
    for scope in (user.duties if user.is_service else user.scopes).filter(status=AdminScope.Status.ENABLED):
        require_held(ctx, scope.gives, scope.root, scope.valid_from, scope.valid_to)


def holds_duties_of(actor: User, user: User) -> bool:
    """Whether `actor` could do all that `user` was ever given, and where. A revoked duty may be given back."""

    def holds(duty: ServiceScope) -> bool:
        root = duty.root
        if root is None or not actor.has_perms(DUTIES[duty.duty_code].permissions):
            return False
        place = type(root)._default_manager.filter(pk=root.pk)
        return all(scoped(actor, place, domain).exists() for domain in duty.gives)

    return all(map(holds, user.duties.all()))


def latest_end(ctx: Context, domain: str, root: models.Model) -> datetime | None:
    """The latest end that the actor may give a grant on `root`, or None if it needs no end."""
    if ctx.actor is None or ctx.actor.is_superuser:
        return None
    ends = list(_scopes_on(ctx.actor, root, ctx.now).filter(domain_code=domain).values_list("valid_to", flat=True))
    return max(filter(None, ends)) if ends and all(ends) else None


def _scopes_on(actor: User, root: models.Model | None, begun_by: datetime) -> QuerySet[AdminScope]:
    return actor.scopes.filter(
        Q(**AdminScope.columns_for(None)) | Q(**AdminScope.columns_for(root)),
        status=AdminScope.Status.ENABLED,
        valid_from__lte=begun_by,
    )


def require_someone_elses(ctx: Context, user: User) -> None:
    if user == ctx.actor:
        raise errors.BusinessError("OWN_ACCOUNT", _("You cannot change your own roles or scopes. Ask a colleague."))


def require_held(
    ctx: Context, domains: Iterable[str], root: models.Model | None, valid_from: datetime, valid_to: datetime | None
) -> None:
    """The actor holds these, on `root` or the whole platform, for all that is left of the period."""
    if ctx.actor is None or ctx.actor.is_superuser or (valid_to and valid_to <= ctx.now):
        return
    lasting = Q(valid_to=None) | Q(valid_to__gte=valid_to) if valid_to else Q(valid_to=None)
    held = _scopes_on(ctx.actor, root, max(valid_from, ctx.now)).filter(lasting)
    if lacking := sorted(set(domains) - set(held.values_list("domain_code", flat=True))):
        message = _("You do not hold “%(domain)s” there yourself for the whole period, so you cannot give or take it.")
        raise errors.BusinessError("PERMISSION_DENIED", message % {"domain": Domain(lacking[0]).label}, status=403)


def require_grantable(ctx: Context, user: User, scope: AdminScope | ServiceScope) -> None:
    """For granting it, for revoking it, and for the period that a renewal replaces."""
    require_someone_elses(ctx, user)
    if scope.valid_to and scope.valid_to <= scope.valid_from:
        raise errors.invalid(_("The end must be after the start."))
    root = scope.root
    needed = [] if root else ["accounts.grant_platform_scope"]
    if isinstance(scope, ServiceScope):
        needed += DUTIES[scope.duty_code].permissions
    if ctx.actor and not ctx.actor.has_perms(needed):
        raise errors.forbidden()
    require_held(ctx, scope.gives, root, scope.valid_from, scope.valid_to)
