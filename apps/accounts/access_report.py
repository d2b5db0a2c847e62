"""What a person may do and see, worked out from the same grants that their requests are checked against."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Permission
from django.db.models import QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import AdminScope, Role, User
from apps.core import clock
from apps.core.admin import merchants
from apps.core.display import badge
from apps.core.scopes.declaration import Scope
from apps.core.scopes.domains import Domain
from apps.core.scopes.duties import DUTIES
from apps.core.scopes.grants import ALL, SCOPE_ROOTS, granted_roots

ACTIONS = {"view": _("View"), "add": _("Create"), "change": _("Edit")}


def permission_words(permission: Permission) -> tuple[str, Any]:
    """The kind of record, and what may be done to it."""
    opts = permission.content_type.model_class()._meta  # type: ignore[union-attr]
    action = dict(opts.permissions).get(permission.codename) or ACTIONS.get(permission.codename.split("_")[0])
    return str(capfirst(opts.verbose_name_plural)), action or permission.name


def permission_label(permission: Permission) -> str:
    return "{}: {}".format(*permission_words(permission))


def by_record(permissions: Iterable[Permission]) -> list[tuple[str, list[Any]]]:
    grouped = defaultdict(list)
    for kind, action in map(permission_words, permissions):
        grouped[kind].append(action)
    return list(grouped.items())


def in_order(permissions: QuerySet[Permission]) -> QuerySet[Permission]:
    return permissions.select_related("content_type").order_by("pk")


def outside_period(scope: Any, now: datetime) -> str:
    """The badge of a scope or duty that has not begun or is over."""
    if scope.valid_from > now:
        return badge("pending", _("Not valid yet"))
    return badge("closed", _("No longer valid")) if scope.valid_to and scope.valid_to <= now else ""


def scopes_of(person: User) -> list[tuple[Any, str]]:
    """Their scopes or duties, each with whether it holds now."""
    now, rows = clock.now(), person.duties if person.is_service else person.scopes

    def standing(scope: Any) -> str:
        if person.is_service and scope.workspace not in person.service_profile.workspaces:
            return badge("closed", _("Its workspace is closed"))
        return outside_period(scope, now) or badge("effective", _("Valid now"))

    return [(scope, standing(scope)) for scope in rows.filter(status=AdminScope.Status.ENABLED).order_by("pk")]


def permissions_of(person: User) -> Iterator[tuple[Any, list[tuple[str, list[Any]]]]]:
    """By the role or duty that gives them."""
    if person.is_service:
        for code in dict.fromkeys(duty.duty_code for duty, _standing in scopes_of(person)):
            names = DUTIES[code].permissions
            alike = in_order(Permission.objects.filter(codename__in=[name.partition(".")[2] for name in names]))
            yield DUTIES[code].label, by_record(p for p in alike if f"{p.content_type.app_label}.{p.codename}" in names)
        return
    for role in Role.objects.filter(user=person).order_by("pk"):
        yield role, by_record(in_order(role.permissions.all()))
    if own := by_record(in_order(person.user_permissions.all())):
        yield _("Given to them directly"), own


def lists_of(person: User) -> list[tuple[str, list[Any]]]:
    """How much they see -> the lists of which they see that much."""
    grouped = defaultdict(list)
    for model in (merchants.site if person.is_merchant_staff else admin.site)._registry:
        opts = model._meta
        perm = f"{opts.app_label}.view_{opts.model_name}"
        may_edit = person.has_perm(f"{opts.app_label}.change_{opts.model_name}")
        # The proxies are one's own inbox, and the roles, which only superusers see.
        if not opts.proxy and (may_edit or person.has_perm(perm)):
            grouped[_extent(person, getattr(model, "scope", Scope()), perm)].append(capfirst(opts.verbose_name_plural))
    return list(grouped.items())


def _extent(person: User, scope: Scope, perm: str) -> str:
    own = _("Only those of %(objects)s")
    if person.is_merchant_staff:
        return own % {"objects": person.merchant}
    held = {ALL: []} if person.is_superuser else granted_roots(person, scope.domains, perm)
    if ALL in held:
        return own % {"objects": person.merchant} if person.merchant_id else str(_("All records"))
    reached = [
        SCOPE_ROOTS[name]._default_manager.filter(pk__in=ids) for name, ids in held.items() if name in scope.roots
    ]
    if names := [str(root) for roots in reached for root in roots]:
        return own % {"objects": ", ".join(names)}
    if scope.also and scope.also(person):
        return str(_("Those that they started or may confirm"))
    if scope.author:
        return str(_("Only those that they started"))
    domains = " / ".join(str(Domain(domain).label) for domain in scope.domains)
    return _("None, for lack of a fitting scope in: %(domains)s") % {"domains": domains}
