"""What a person may do to other people's accounts. One rule both hides a button and refuses its command."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from django.contrib.auth.models import Permission
from django.db import models
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _

from apps.accounts.models import AdminScope, Role, ServiceScope, User
from apps.core import clock, errors
from apps.core.commands import Context
from apps.core.scopes.domains import Domain
from apps.core.scopes.duties import DUTIES
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import ALL, whole_domains

MANAGE_STAFF = "accounts.manage_staff"
GRANT = "accounts.grant_scope"
GRANT_PLATFORM = "accounts.grant_platform_scope"


def _names(permissions: Iterable[Permission]) -> list[str]:
    return [f"{each.content_type.app_label}.{each.codename}" for each in permissions]


@dataclass
class Authority:
    """It reads the actor's scopes once, so it is kept for one command or one page. No actor is the system."""

    actor: Any
    now: datetime

    @classmethod
    def of(cls, ctx: Context) -> Self:
        return cls(ctx.actor, ctx.now)

    @classmethod
    def of_viewer(cls, viewer: Any) -> Self:
        """Shared by all the buttons of a page. A command never uses it."""
        if not hasattr(viewer, "_authority"):
            viewer._authority = cls(viewer, clock.now())
        return viewer._authority

    @property
    def is_unlimited(self) -> bool:
        return self.actor is None or self.actor.is_superuser

    @cached_property
    def scopes(self) -> list[AdminScope]:
        return list(self.actor.scopes.filter(status=AdminScope.Status.ENABLED))

    @cached_property
    def _whole_domains(self) -> set[str]:
        return set() if self.actor.acting_key or self.actor.merchant_id else set(whole_domains(self.actor))

    def has_perms(self, perms: Iterable[str]) -> bool:
        return self.actor is None or self.actor.has_perms(perms)

    def manages(self, kind: str) -> bool:
        """Whether staff accounts of this type are the actor's business at all."""
        if self.is_unlimited:
            return True
        if not self.has_perms([MANAGE_STAFF]):
            return False
        if self.actor.is_merchant_staff:
            return kind == User.Kind.MERCHANT
        return self._whole_domains.issuperset(Domain.values if kind == User.Kind.SERVICE else [Domain.SYSTEM])

    def read_ahead(self, users: Sequence[User]) -> None:
        """What `require_over` needs of them, in a few queries. A disabled account reports no permissions."""
        if not self.is_unlimited and (
            staff := [user for user in users if not user.is_buyer and self.manages(user.kind)]
        ):
            held = ("groups__permissions__content_type", "user_permissions__content_type", "scopes", "duties")
            prefetch_related_objects(staff, *held)

    def require_over(self, user: User) -> None:
        """Nobody gains, through someone else's account, a permission or scope that they lack themselves."""
        if self.is_unlimited:
            return
        if self.actor.is_merchant_staff and not (user.is_merchant_staff and user.merchant_id == self.actor.merchant_id):
            raise errors.forbidden()
        if user.is_buyer:
            return
        if user.is_superuser or not self.manages(user.kind):
            raise errors.forbidden()
        self.read_ahead([user])
        through_roles = [each for role in user.groups.all() for each in role.permissions.all()]
        if not self.has_perms(_names([*through_roles, *user.user_permissions.all()])):
            raise errors.forbidden()
        if self.actor.is_merchant_staff:  # Colleagues all have the same scope.
            return
        for scope in (user.duties if user.is_service else user.scopes).all():
            if scope.status == AdminScope.Status.ENABLED:
                self._require_held(scope)

    def require_someone_elses(self, user_id: int) -> None:
        if self.actor and user_id == self.actor.pk:
            message = _("You cannot change your own roles or scopes. Ask a colleague.")
            raise errors.BusinessError("OWN_ACCOUNT", message)

    def require_grantable(self, scope: AdminScope | ServiceScope) -> None:
        """For granting it, for revoking it, and for the period that a renewal replaces."""
        self.require_someone_elses(scope.service_id if isinstance(scope, ServiceScope) else scope.admin_id)
        if scope.valid_to and scope.valid_to <= scope.valid_from:
            raise errors.invalid(_("The end must be after the start."))
        needed = [GRANT_PLATFORM] if scope.scope_type == ALL else []
        if isinstance(scope, ServiceScope):
            needed += DUTIES[scope.duty_code].permissions
        if not self.has_perms(needed):
            raise errors.forbidden()
        self._require_held(scope)

    def grantable_ids(self, domains: Iterable[str], kind: str) -> set[int] | None:
        """The objects of a kind that `require_grantable` accepts for some period to come. None is all of them."""
        if kind == ALL and not self.has_perms([GRANT_PLATFORM]):
            return set()
        if self.is_unlimited:
            return None
        limits = []
        for domain in domains:
            held = [s for s in self.scopes if s.domain_code == domain and not (s.valid_to and s.valid_to <= self.now)]
            if not any(scope.scope_type == ALL for scope in held):
                limits.append({scope.scope_object_id for scope in held if scope.scope_type == kind})
        return set.intersection(*limits) if limits else None

    def grantable_roles(self, kind: str) -> list[Role]:
        """For an account of this type. The permissions of service staff come from their duties alone."""
        if kind == User.Kind.SERVICE or not self.manages(kind):
            return []
        return [role for role in self._held_roles if self.may_add_role(kind, role.name)]

    def may_add_role(self, kind: str, name: str) -> bool:
        if name in Role.READY_MADE:
            return (name in Role.FOR_MERCHANTS) == (kind == User.Kind.MERCHANT)
        return not (self.actor and self.actor.is_merchant_staff)

    @cached_property
    def _held_roles(self) -> list[Role]:
        roles: Any = Role.objects.order_by("pk")
        if self.is_unlimited:
            return list(roles)
        roles = roles.prefetch_related("permissions__content_type")
        return [role for role in roles if self.has_perms(_names(role.permissions.all()))]

    def scopes_on(self, scope_type: str, scope_object_id: int, begun_by: datetime) -> list[AdminScope]:
        places = ((ALL, 0), (scope_type, scope_object_id))
        return [s for s in self.scopes if (s.scope_type, s.scope_object_id) in places and s.valid_from <= begun_by]

    def _require_held(self, scope: AdminScope | ServiceScope) -> None:
        """The actor holds its domains, on its object or the whole platform, for all that is left of its period."""
        end = scope.valid_to
        if self.is_unlimited or (end and end <= self.now):
            return
        begun = self.scopes_on(scope.scope_type, scope.scope_object_id, max(scope.valid_from, self.now))
        held = {own.domain_code for own in begun if own.valid_to is None or (end and own.valid_to >= end)}
        if lacking := sorted(set(scope.gives) - held):
            message = _(
                "You do not hold “%(domain)s” there yourself for the whole period, so you cannot give or take it."
            )
            raise errors.BusinessError("PERMISSION_DENIED", message % {"domain": Domain(lacking[0]).label}, status=403)


def refused_by(rule: Callable[[Authority, Any], None]) -> Callable[[Any, Any], bool]:
    """The `hidden_from` of a command that obeys `rule`."""

    def is_refused(viewer: Any, target: Any) -> bool:
        try:
            rule(Authority.of_viewer(viewer), target)
        except errors.BusinessError:
            return True
        return False

    return is_refused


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
    authority = Authority.of(ctx)
    if authority.is_unlimited:
        return None
    held = authority.scopes_on(**AdminScope.columns_for(root), begun_by=ctx.now)
    ends = [scope.valid_to for scope in held if scope.domain_code == domain]
    return max(filter(None, ends)) if ends and all(ends) else None
