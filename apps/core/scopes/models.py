from datetime import datetime
from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Q, QuerySet
from guardian.managers import UserObjectPermissionManager
from guardian.models import UserObjectPermissionAbstract

from apps.core import clock
from apps.core.records.undocumented import ManagedJoinKey
from apps.core.scopes.duties import DUTIES, grant_name

PERMISSION_PREFIX = "scope_"


def within_window() -> Q:
    now = clock.now()
    return Q(valid_from__lte=now) & (Q(valid_to__isnull=True) | Q(valid_to__gt=now))


def in_open_workspace() -> Q:
    """A duty counts only while its holder may enter the workspace in which it is done."""
    mobile = [PERMISSION_PREFIX + grant_name(code) for code, duty in DUTIES.items() if duty.mobile]
    in_field = Q(permission__codename__in=mobile)
    may_work, may_sit = Q(user__service_profile__mobile_enabled=True), Q(user__service_profile__farm_enabled=True)
    return (in_field & may_work) | (~in_field & may_sit)


class GrantsInForce(UserObjectPermissionManager):
    """Reads only the grants that count now. Assigning and removing also reach those that do not."""

    def get_queryset(self) -> QuerySet[Any]:
        usable = ~Q(user__kind="service") | in_open_workspace()
        return super().get_queryset().filter(within_window(), usable, user__is_active=True)

    def assign_perm(
        self,
        perm: Permission | str,
        user_or_group: Any,
        obj: models.Model,
        valid_from: datetime | None = None,
        valid_to: datetime | None = None,
    ) -> "Grant":
        """The window replaces any earlier one. By default it starts now and never ends."""
        if isinstance(perm, str) and perm.startswith(PERMISSION_PREFIX):
            perm, _created = Permission.objects.get_or_create(
                content_type=ContentType.objects.get_for_model(obj),
                codename=perm,
                defaults={"name": f"Scope: {perm.removeprefix(PERMISSION_PREFIX)}"},
            )
        grant = Grant.stored.assign_perm(perm, user_or_group, obj)
        grant.valid_from, grant.valid_to = valid_from, valid_to
        grant.save()
        return grant

    def remove_perm(self, *args: Any, **kwargs: Any) -> tuple[int, dict]:
        return Grant.stored.remove_perm(*args, **kwargs)

    def bulk_remove_perm(self, *args: Any, **kwargs: Any) -> tuple[int, dict]:
        return Grant.stored.bulk_remove_perm(*args, **kwargs)

    def remove_perm_from_many(self, *args: Any, **kwargs: Any) -> tuple[int, dict]:
        return Grant.stored.remove_perm_from_many(*args, **kwargs)


class Grant(UserObjectPermissionAbstract):
    """A django-guardian object permission with a validity window."""

    # guardian also reaches grants by joins from accounts and permissions, which would pass by every manager.
    permission = ManagedJoinKey(Permission, models.CASCADE)
    user = ManagedJoinKey(settings.AUTH_USER_MODEL, models.CASCADE)
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True, blank=True)

    # Django's dumps and checks of uniqueness use the first manager, and guardian the one named `objects`.
    stored: ClassVar[UserObjectPermissionManager] = UserObjectPermissionManager()
    objects: ClassVar[GrantsInForce] = GrantsInForce()

    class Meta(UserObjectPermissionAbstract.Meta):
        abstract = False
        default_permissions = ()

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.valid_from = self.valid_from or clock.now()
        super().save(*args, **kwargs)
