from typing import Any, TypeVar

from django.db.models import Q, QuerySet

from apps.core import errors
from apps.core.scopes.declaration import Scope
from apps.core.scopes.grants import ALL, granted_roots

Rows = TypeVar("Rows", bound=QuerySet)


def scoped(user: Any, rows: Rows, domain: str = "", perm: str = "") -> Rows:
    """The rows that `user` may see. With `domain`, only grants in that domain count.

    With `perm`, only those duties of service staff count that carry it: a shift lead here is none elsewhere.
    """
    scope: Scope = getattr(rows.model, "scope", Scope())
    if not user.is_active:
        return rows.none()
    if user.is_buyer:
        return rows.filter(**{scope.owner: user.pk}) if scope.owner else rows.none()
    if key := user.acting_key:
        path = scope.roots.get(key.scope_type)
        rows = rows.filter(**{path: key.scope_object_id}) if path else rows.none()
    if user.merchant_id:
        path = scope.roots.get("merchant")
        rows = rows.filter(**{path: user.merchant_id}, **scope.merchant_lookups) if path else rows.none()
        if not user.is_service:
            return rows
    domains = [domain] if domain else scope.domains
    whole = [name for name in domains if name not in scope.lookups_by_domain]
    held = {ALL: [0]} if user.is_superuser else granted_roots(user, whole, perm)
    if ALL in held:
        return rows
    reachable = _under_roots(scope, held)
    for name in set(domains) & scope.lookups_by_domain.keys():
        held, narrowing = granted_roots(user, [name], perm), Q(**scope.lookups_by_domain[name])
        reachable += [narrowing] if ALL in held else [narrowing & one for one in _under_roots(scope, held)]
    if scope.author:
        reachable.append(Q(**{scope.author: user.pk}))
    if scope.also and (further := scope.also(user)):
        reachable.append(further)
    if not reachable:
        return rows.none()
    # A subquery, because a path through a to-many relation would repeat rows.
    return rows.filter(pk__in=rows.model._base_manager.filter(Q(*reachable, _connector=Q.OR)).values("pk"))


def owns(user: Any, row: Any) -> bool:
    """True if a row that was read shows by a column of its own that it is this buyer's. Else ask `scoped`."""
    owner = getattr(row, "scope", Scope()).owner
    return bool(user.is_active and user.is_buyer and owner and vars(row).get(f"{owner}_id") == user.pk)


def _under_roots(scope: Scope, held: dict[str, list[int]]) -> list[Q]:
    return [Q(**{f"{scope.roots[name]}__in": ids}) for name, ids in held.items() if name in scope.roots]


def has_whole_domain(user: Any, domain: str) -> bool:
    if user is None:
        return True
    return not (user.acting_key or user.merchant_id) and (user.is_superuser or ALL in granted_roots(user, [domain]))


def require_whole_domain(user: Any, domain: str) -> None:
    """For creating a record that hangs under no root: a narrower scope could not even see it."""
    if not has_whole_domain(user, domain):
        raise errors.forbidden()
