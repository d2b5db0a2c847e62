from datetime import datetime

from django.contrib.auth.models import Permission
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts.models import AdminScope, User
from apps.core import errors
from apps.core.commands import Context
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
    duties = Domain.values if user.is_service else ()
    scopes = user.scopes.filter(status=AdminScope.Status.ENABLED).values_list("domain_code", flat=True)
    for domain in {Domain.SYSTEM, *scopes, *duties}:
        require_whole_domain(actor, domain)


def require_grantable(ctx: Context, root: models.Model | None, valid_from: datetime, valid_to: datetime | None) -> None:
    if valid_to and valid_to <= valid_from:
        raise errors.invalid(_("The end must be after the start."))
    if root is None and ctx.actor and not ctx.actor.has_perm("accounts.grant_platform_scope"):
        raise errors.forbidden()
