from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Q, QuerySet

from apps.core import clock
from apps.core.actors import Account
from apps.core.defaults import BusinessDefaults
from apps.core.registry import Registry
from apps.core.scopes.duties import DUTIES, duty_grants, grant_name
from apps.core.scopes.models import Grant

ALL = "all"
PERMISSION_PREFIX = "scope_"
SCOPE_ROOTS: Registry[str, type[models.Model]] = Registry("Models whose rows can be granted, by scope type")


def _key(user: Account, domain: str, root: models.Model) -> dict[str, Any]:
    content_type = ContentType.objects.get_for_model(root)
    permission, _created = Permission.objects.get_or_create(
        content_type=content_type, codename=PERMISSION_PREFIX + domain, defaults={"name": f"Scope: {domain}"}
    )
    return {"user": user, "permission": permission, "content_type": content_type, "object_pk": str(root.pk)}


def grant(user: Account, domain: str, root: models.Model, valid_from: datetime, valid_to: datetime | None) -> None:
    Grant.objects.update_or_create(
        **_key(user, domain, root), defaults={"valid_from": valid_from, "valid_to": valid_to}
    )


def revoke(user: Account, domain: str, root: models.Model) -> None:
    Grant.objects.filter(**_key(user, domain, root)).delete()


def _in_open_workspace() -> Q:
    """A duty counts only while its holder may enter the workspace in which it is done."""
    mobile = [PERMISSION_PREFIX + grant_name(code) for code, duty in DUTIES.items() if duty.mobile]
    in_field = Q(permission__codename__in=mobile)
    may_work, may_sit = Q(user__service_profile__mobile_enabled=True), Q(user__service_profile__farm_enabled=True)
    return (in_field & may_work) | (~in_field & may_sit)


def current_grants(user: Account) -> QuerySet[Grant]:
    now = clock.now()
    grants = Grant.objects.filter(Q(valid_to__isnull=True) | Q(valid_to__gt=now), user=user, valid_from__lte=now)
    return grants.filter(_in_open_workspace()) if user.is_service else grants


def granted_roots(user: Account, domains: Iterable[str], perm: str = "") -> dict[str, list[int]]:
    """Scope type -> ids of the roots that `user` holds now. Never cached, so revoking acts at once."""
    names = duty_grants(domains, perm) if user.is_service else domains
    grants = current_grants(user).filter(permission__codename__in=[PERMISSION_PREFIX + name for name in names])
    scope_types = {model._meta.label_lower: name for name, model in SCOPE_ROOTS.items()}
    roots = defaultdict(list)
    for app_label, model, pk in grants.values_list("content_type__app_label", "content_type__model", "object_pk"):
        roots[scope_types[f"{app_label}.{model}"]].append(int(pk))
    return roots


def whole_domains(user: Account) -> list[str]:
    """Those in which `user` holds the whole platform now."""
    grants = current_grants(user).filter(content_type=ContentType.objects.get_for_model(BusinessDefaults))
    return [name.removeprefix(PERMISSION_PREFIX) for name in grants.values_list("permission__codename", flat=True)]
