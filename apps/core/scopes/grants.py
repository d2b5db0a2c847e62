from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db import models
from django.db.models import QuerySet

from apps.core.actors import Account
from apps.core.defaults import BusinessDefaults
from apps.core.registry import Registry
from apps.core.scopes.duties import duty_grants
from apps.core.scopes.models import PERMISSION_PREFIX, Grant, in_open_workspace, within_window

ALL = "all"
SCOPE_ROOTS: Registry[str, type[models.Model]] = Registry("Models whose rows can be granted, by scope type")


def grant(user: Account, domain: str, root: models.Model, valid_from: datetime, valid_to: datetime | None) -> None:
    Grant.objects.assign_perm(PERMISSION_PREFIX + domain, user, root, valid_from, valid_to)


def revoke(user: Account, domain: str, root: models.Model) -> None:
    Grant.objects.remove_perm(PERMISSION_PREFIX + domain, user, root)


def current_grants(user: Account) -> QuerySet[Grant]:
    """Also of a disabled account, whose page tells what it would see. `scoped` refuses it before it asks."""
    grants = Grant.stored.filter(within_window(), user=user)
    return grants.filter(in_open_workspace()) if user.is_service else grants


class Held(NamedTuple):
    name: str
    model_label: str
    pk: int


def grants_now(user: Account) -> list[Held]:
    """Read anew for each question, so that revoking acts at once, unless `user.read_grants_once` was called."""
    if user.grants_read is not None:
        return list(user.grants_read)
    columns = ("permission__codename", "content_type__app_label", "content_type__model", "object_pk")
    return [
        Held(codename.removeprefix(PERMISSION_PREFIX), f"{app_label}.{model}", int(pk))
        for codename, app_label, model, pk in current_grants(user)
        .filter(permission__codename__startswith=PERMISSION_PREFIX)
        .values_list(*columns)
    ]


def granted_roots(user: Account, domains: Iterable[str], perm: str = "") -> dict[str, list[int]]:
    """Scope type -> ids of the roots that `user` holds now."""
    names = set(duty_grants(domains, perm) if user.is_service else domains)
    scope_types = {model._meta.label_lower: name for name, model in SCOPE_ROOTS.items()}
    roots = defaultdict(list)
    for held in grants_now(user):
        if held.name in names:
            roots[scope_types[held.model_label]].append(held.pk)
    return roots


def whole_domains(user: Account) -> list[str]:
    """Those in which `user` holds the whole platform now."""
    return [held.name for held in grants_now(user) if held.model_label == BusinessDefaults._meta.label_lower]
