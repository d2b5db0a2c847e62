from collections.abc import Iterable
from datetime import datetime

from django.contrib.auth.models import Permission
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts.models import AdminScope, ServiceScope, User
from apps.core import errors
from apps.core.commands import Context
from apps.core.scopes.duties import DUTIES
from apps.core.scopes.filter import require_whole_domain
from apps.core.scopes.models import Domain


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


def require_someone_elses(ctx: Context, user: User) -> None:
    if user == ctx.actor:
        raise errors.BusinessError("OWN_ACCOUNT", _("You cannot change your own roles or scopes. Ask a colleague."))


def require_held(
    ctx: Context, domains: Iterable[str], root: models.Model | None, valid_from: datetime, valid_to: datetime | None
) -> None:
    """The actor holds these, on `root` or the whole platform, for all that is left of the period."""
    if ctx.actor is None or ctx.actor.is_superuser or (valid_to and valid_to <= ctx.now):
        return
    held = ctx.actor.scopes.filter(
        Q(**AdminScope.columns_for(None)) | Q(**AdminScope.columns_for(root)),
        Q(valid_to=None) | Q(valid_to__gte=valid_to) if valid_to else Q(valid_to=None),
        status=AdminScope.Status.ENABLED,
        valid_from__lte=max(valid_from, ctx.now),
    )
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
